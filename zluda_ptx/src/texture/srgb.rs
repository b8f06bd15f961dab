//! The sRGB curve, as coarse as the hardware has it.

/// The low bits of an entry, which the value leaves free.
pub(super) const EXPONENT: i64 = 0xff;

fn to_linear(code: usize) -> f64 {
    match code as f64 / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    }
}

/// Runs of eight codes share an exponent, below which each has eight bits. This gives a code's
/// value as an `f32`, with that exponent, biased, in its low bits.
pub(super) fn entry(code: usize) -> u32 {
    let exponent = ((to_linear(code | 7) as f32).to_bits() >> 23).max(120);
    let unit = f64::from(f32::from_bits((exponent - 7) << 23));
    (((to_linear(code) / unit).round() * unit) as f32).to_bits() | exponent
}

pub(super) fn nearest_code(linear: f32) -> u32 {
    let encoded = match f64::from(linear).min(1.0) {
        _ if linear.is_nan() => 0.0,
        dark @ ..=0.003_130_8 => dark * 12.92,
        light => 1.055 * light.powf(1.0 / 2.4) - 0.055,
    };
    (encoded * 255.0).round() as u32
}
