//! Shorthand for the long vector operands of matrix instructions. `{4 f16}` stands for four
//! registers of noise of that kind, and `{4 out}` or `{4 out64}` for four that are mixed into `d64`.

/// Each kind's name, the bits that are noise, and the bits that are set. Floats have so few bits
/// that sums of products are exact in any order, even if one of the factors is `fine`.
const KINDS: [(&str, u64, u64); 19] = [
    ("bits", 0xffff_ffff, 0),
    ("f16", 0x8700_8700, 0x3800_3800),
    ("fine_f16", 0x87ff_87ff, 0x3800_3800),
    ("tiny_f16", 0x83ff_83ff, 0),
    ("bf16", 0x80e0_80e0, 0x3f00_3f00),
    ("fine_bf16", 0x81ff_81ff, 0x3e00_3e00),
    ("tiny_bf16", 0x807c_807c, 0),
    ("signs16", 0x8000_8000, 0),
    ("e4m3", 0x9f9f_9f9f, 0x2020_2020),
    ("unit_e4m3", 0x8080_8080, 0x3838_3838),
    ("e5m2", 0x8f8f_8f8f, 0x3030_3030),
    // The low bits of a `tf32` are to be ignored.
    ("tf32", 0x80e0_1fff, 0x3f00_0000),
    ("fine_tf32", 0x80ff_ffff, 0x3f00_0000),
    ("f32", 0x81ff_0000, 0x3e00_0000),
    ("tiny_f32", 0x807f_f000, 0),
    ("signs32", 0x8000_0000, 0),
    ("most_s32", 0x3fff, 0x7fff_c000),
    ("least_s32", 0x3fff, 0x8000_0000),
    ("f64", 0x807f_ffff_ffff_ffff, 0x3f80_0000_0000_0000),
];

pub fn expand(body: &str) -> String {
    let (mut before, mut after, mut registers) = (String::new(), String::new(), 0u64);
    let mut pieces = body.split('{');
    let mut middle = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let Some((count, kind, rest)) = shorthand(piece) else {
            middle += &format!("{{{piece}");
            continue;
        };
        let mut names = Vec::new();
        for number in registers..registers + count {
            let (name, bits) = (
                format!("m{number}"),
                if kind.ends_with("64") { 64 } else { 32 },
            );
            before += &format!(".reg .b{bits} {name}; ");
            match kind {
                "out" => after += &format!("cvt.u64.u32 t64, {name}; {}", mix("t64")),
                "out64" => after += &mix(&name),
                _ => before += &noise(&name, number, kind, bits),
            }
            names.push(name);
        }
        registers += count;
        middle += &format!("{{{}}}{rest}", names.join(", "));
    }
    before + &middle + &after
}

fn shorthand(piece: &str) -> Option<(u64, &str, &str)> {
    let (inside, rest) = piece.split_once('}')?;
    let (count, kind) = inside.split_once(' ')?;
    Some((count.parse().ok()?, kind, rest))
}

fn noise(register: &str, number: u64, kind: &str, bits: u32) -> String {
    let (_, free, set) = KINDS.iter().find(|known| known.0 == kind).expect(kind);
    let factor = (2 * number + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - bits) | 1;
    format!(
        "mad.lo.u{bits} {register}, a{bits}, {factor:#x}, b{bits}; \
         and.b{bits} {register}, {register}, {free:#x}; or.b{bits} {register}, {register}, {set:#x}; "
    )
}

/// The shift lets a difference in the highest bit spread too.
fn mix(register: &str) -> String {
    format!(
        "shr.u64 u64, d64, 29; xor.b64 u64, u64, {register}; mad.lo.u64 d64, d64, 1000003, u64; "
    )
}
