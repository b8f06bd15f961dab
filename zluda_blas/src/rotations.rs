//! Works out plane rotations, as the BLAS defines them. Numbers are a real and an imaginary part.

type Complex = [f64; 2];

/// Gives what replaces `a` and `b`, the cosine and the sine.
pub fn real(a: f64, b: f64) -> [f64; 4] {
    if b == 0.0 {
        return [a, 0.0, 1.0, 0.0];
    }
    let is_a_larger = a.abs() > b.abs();
    let r = a.hypot(b).copysign(if is_a_larger { a } else { b });
    let (cosine, sine) = (a / r, b / r);
    let z = match is_a_larger {
        true => sine,
        false if cosine == 0.0 => 1.0,
        false => 1.0 / cosine,
    };
    [r, z, cosine, sine]
}

/// The same for complex numbers, of which `b` stays as it is.
pub fn complex(a: Complex, b: Complex) -> [Complex; 4] {
    let size = a[0].hypot(a[1]);
    if size == 0.0 {
        return [b, b, [0.0; 2], [1.0, 0.0]];
    }
    let (norm, [x, y]) = (size.hypot(b[0].hypot(b[1])), a.map(|part| part / size));
    let sine = [(x * b[0] + y * b[1]) / norm, (y * b[0] - x * b[1]) / norm];
    [[x * norm, y * norm], b, [size / norm, 0.0], sine]
}

/// A modified rotation: its two scales, what is left of `x`, its flag, and its matrix by columns.
pub struct Modified {
    pub scales: [f64; 2],
    pub x: f64,
    pub flag: f64,
    pub matrix: [f64; 4],
}

impl Modified {
    /// The one that makes `y` zero.
    pub fn new([d1, d2]: [f64; 2], x: f64, y: f64) -> Modified {
        let with = |scales, x, flag, matrix| Modified {
            scales,
            x,
            flag,
            matrix,
        };
        let (p1, p2) = (d1 * x, d2 * y);
        let (is_x_larger, impossible) = (
            (p1 * x).abs() > (p2 * y).abs(),
            with([0.0; 2], 0.0, -1.0, [0.0; 4]),
        );
        let (h21, h12, h11, h22) = (-y / x, p2 / p1, p1 / p2, x / y);
        let u = if is_x_larger {
            1.0 - h12 * h21
        } else {
            1.0 + h11 * h22
        };
        match () {
            () if d1 < 0.0 => impossible,
            () if p2 == 0.0 => with([d1, d2], x, -2.0, [1.0, 0.0, 0.0, 1.0]),
            () if is_x_larger && u > 0.0 => {
                with([d1 / u, d2 / u], x * u, 0.0, [1.0, h21, h12, 1.0]).rescaled()
            }
            () if is_x_larger || p2 * y < 0.0 => impossible,
            () => with([d2 / u, d1 / u], y * u, 1.0, [h11, -1.0, 1.0, h22]).rescaled(),
        }
    }

    /// Moves powers of 4096 into the matrix until the scales are within its square.
    fn rescaled(mut self) -> Modified {
        const GAMMA: f64 = 4096.0;
        for row in 0..2 {
            while let scale = self.scales[row].abs()
                && scale != 0.0
                && scale.is_finite()
                && !(scale > GAMMA.powi(-2) && scale < GAMMA.powi(2))
            {
                let factor = if scale > 1.0 { GAMMA } else { 1.0 / GAMMA };
                self.flag = -1.0;
                self.scales[row] /= factor * factor;
                self.matrix[row] *= factor;
                self.matrix[row + 2] *= factor;
                self.x *= [factor, 1.0][row];
            }
        }
        self
    }

    /// Whether the flag leaves an entry of the matrix to be stated.
    pub fn states(&self, entry: usize) -> bool {
        self.flag == -1.0 || self.flag == [1.0, 0.0, 0.0, 1.0][entry]
    }
}
