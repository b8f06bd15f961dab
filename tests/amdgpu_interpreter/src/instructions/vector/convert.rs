//! Conversions. Those to integers saturate and make NaN 0, as Rust's casts do.

use super::function::*;
use crate::float::{Float, Round, rounded};
use half::f16;

fn to_float<From: Value + Into<f64>, To: Float>() -> Function {
    nearest(|a: From| To::narrow(a.into()))
        .or_directed(|a: From, round: Round| rounded::<To>(a.into(), round))
}

#[inline(always)]
fn pair(low: impl Value, high: impl Value) -> u32 {
    (low.encode() | high.encode() << 16) as u32
}

fn to_short(a: i32) -> i16 {
    a.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

fn to_byte(a: i16) -> u16 {
    a.clamp(0, 255) as u16
}

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "cvt_f16_f32" => to_float::<f32, f16>(),
        "cvt_f32_f16" => to_float::<f16, f32>(),
        "cvt_f32_f64" => to_float::<f64, f32>(),
        "cvt_f64_f32" => to_float::<f32, f64>(),
        "cvt_f16_i16" => to_float::<i16, f16>(),
        "cvt_f16_u16" => to_float::<u16, f16>(),
        "cvt_f32_i32" => to_float::<i32, f32>(),
        "cvt_f32_u32" => to_float::<u32, f32>(),
        "cvt_f64_i32" => to_float::<i32, f64>(),
        "cvt_f64_u32" => to_float::<u32, f64>(),
        "cvt_f32_ubyte0" => exact(|a: u32| f32::from(a as u8)),
        "cvt_f32_ubyte1" => exact(|a: u32| f32::from((a >> 8) as u8)),
        "cvt_f32_ubyte2" => exact(|a: u32| f32::from((a >> 16) as u8)),
        "cvt_f32_ubyte3" => exact(|a: u32| f32::from((a >> 24) as u8)),

        "cvt_i16_f16" => exact(|a: f16| a.wide() as i16),
        "cvt_u16_f16" => exact(|a: f16| a.wide() as u16),
        "cvt_i32_f32" => exact(|a: f32| a as i32),
        "cvt_u32_f32" => exact(|a: f32| a as u32),
        "cvt_i32_f64" => exact(|a: f64| a as i32),
        "cvt_u32_f64" => exact(|a: f64| a as u32),
        "cvt_floor_i32_f32" | "cvt_flr_i32_f32" => exact(|a: f32| a.floor() as i32),
        "cvt_nearest_i32_f32" | "cvt_rpi_i32_f32" => exact(|a: f32| (a + 0.5).floor() as i32),
        "cvt_i32_i16" => exact(|a: i16| i32::from(a)),
        "cvt_u32_u16" => exact(|a: u16| u32::from(a)),

        "pack_b32_f16" => exact(|a: f16, b: f16| pair(a, b)),
        "cvt_pk_rtz_f16_f32" | "cvt_pkrtz_f16_f32" => exact(|a: f32, b: f32| {
            let [a, b] = [a, b].map(|value| rounded::<f16>(value.into(), Round::Zero));
            pair(a, b)
        }),
        "cvt_pk_i16_i32" => exact(|a: i32, b: i32| pair(to_short(a), to_short(b))),
        "cvt_pk_u16_u32" => exact(|a: u32, b: u32| pair(a.min(0xffff), b.min(0xffff))),
        "cvt_pk_i16_f32" => exact(|a: f32, b: f32| pair(a as i16, b as i16)),
        "cvt_pk_u16_f32" => exact(|a: f32, b: f32| pair(a as u16, b as u16)),
        "sat_pk_u8_i16" => exact(|a: u32| to_byte(a as i16) | to_byte((a >> 16) as i16) << 8),
        _ => return None,
    })
}
