//! The functions of `Math` whose last digit in the C library is not V8's.
//!
//! V8 uses fdlibm's formulas. The linker takes these definitions for QuickJS in place of the C library's. The digit
//! matters when a program rounds the result, as in `Math.ceil(Math.log(hosts) / Math.log(2))`.

use std::f64::consts::{E, LN_2, LOG10_E};

use libm::{expm1, log1p};

/// Below this, an odd function's result is its argument.
const TINY: f64 = 1.0 / HUGE;
const HUGE: f64 = (1 << 28) as f64;

/// From here on, e^-x no longer counts beside e^x.
const ONE_SIDED: f64 = 22.0;

/// Beyond this, e^x is about to overflow.
const LARGEST_EXPONENT: f64 = 709.782_226_562_5;

fn high_word(x: f64) -> u32 {
    (x.abs().to_bits() >> 32) as u32
}

/// The constant term comes first.
fn polynomial(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, coefficient| coefficient + x * sum)
}

#[unsafe(no_mangle)]
extern "C" fn exp(x: f64) -> f64 {
    if x == 1.0 { E } else { libm::exp(x) }
}

#[unsafe(no_mangle)]
extern "C" fn log(x: f64) -> f64 {
    const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    const ODD_TERMS: [f64; 4] =
        [0.666_666_666_666_673_5, 0.285_714_287_436_623_9, 0.181_835_721_616_180_5, 0.147_981_986_051_165_86];
    const EVEN_TERMS: [f64; 3] = [0.399_999_999_994_094_2, 0.222_221_984_321_497_84, 0.153_138_376_992_093_73];
    if !(x > 0.0 && x.is_finite()) {
        return libm::log(x);
    }

    // x is 2^k (1 + f), with 1 + f between √½ and √2.
    let whole_exponent = libm::ilogb(x);
    let mantissa = high_word(libm::scalbn(x, -whole_exponent)) & 0xf_ffff;
    let exponent = whole_exponent + i32::from(mantissa >= 0x6_a09c);
    let k = f64::from(exponent);
    let f = libm::scalbn(x, -exponent) - 1.0;

    let s = f / (2.0 + f);
    let square = s * s;
    let series =
        square * polynomial(&ODD_TERMS, square * square) + square * square * polynomial(&EVEN_TERMS, square * square);
    let shortfall = match mantissa {
        0 | 0xf_fffe.. => f * f * (0.5 - (1.0 / 3.0) * f) - k * LN_2_LOW,
        0x6_147a..=0x6_b851 => 0.5 * f * f - (s * (0.5 * f * f + series) + k * LN_2_LOW),
        _ => s * (f - series) - k * LN_2_LOW,
    };
    k * LN_2_HIGH - (shortfall - f)
}

#[unsafe(no_mangle)]
extern "C" fn log2(x: f64) -> f64 {
    libm::log2(x)
}

#[unsafe(no_mangle)]
extern "C" fn log10(x: f64) -> f64 {
    const LOG10_2_HIGH: f64 = 0.301_029_995_663_611_77;
    const LOG10_2_LOW: f64 = 3.694_239_077_158_931e-13;
    if !(x > 0.0 && x.is_finite()) {
        return log(x);
    }
    let exponent = libm::ilogb(x) + i32::from(x < 1.0);
    let rest = libm::scalbn(x, -exponent);
    f64::from(exponent) * LOG10_2_LOW + LOG10_E * log(rest) + f64::from(exponent) * LOG10_2_HIGH
}

/// e^x / 2, for an x that is too large for e^-x to count.
fn half_exp(x: f64) -> f64 {
    if x <= LARGEST_EXPONENT {
        return 0.5 * exp(x);
    }
    let root = exp(0.5 * x);
    0.5 * root * root
}

#[unsafe(no_mangle)]
extern "C" fn sinh(x: f64) -> f64 {
    let size = x.abs();
    let grown = expm1(size);
    let result = match size {
        ..TINY => size,
        ..1.0 => 0.5 * (2.0 * grown - grown * grown / (grown + 1.0)),
        ..ONE_SIDED => 0.5 * (grown + grown / (grown + 1.0)),
        _ => half_exp(size),
    };
    result.copysign(x)
}

#[unsafe(no_mangle)]
extern "C" fn cosh(x: f64) -> f64 {
    let size = x.abs();
    if high_word(size) < high_word(0.5 * LN_2) + 1 {
        let grown = expm1(size);
        1.0 + grown * grown / (2.0 * (1.0 + grown))
    } else if size < ONE_SIDED {
        0.5 * exp(size) + 0.5 / exp(size)
    } else {
        half_exp(size)
    }
}

#[unsafe(no_mangle)]
extern "C" fn tanh(x: f64) -> f64 {
    let size = x.abs();
    let result = match size {
        ..TINY => size,
        ..1.0 => -expm1(-2.0 * size) / (expm1(-2.0 * size) + 2.0),
        _ => 1.0 - 2.0 / (expm1(2.0 * size) + 2.0),
    };
    result.copysign(x)
}

#[unsafe(no_mangle)]
extern "C" fn asinh(x: f64) -> f64 {
    let size = x.abs();
    let result = match size {
        ..TINY => size,
        ..=2.0 => log1p(size + x * x / (1.0 + (1.0 + x * x).sqrt())),
        ..=HUGE => log(2.0 * size + 1.0 / ((x * x + 1.0).sqrt() + size)),
        _ => log(size) + LN_2,
    };
    result.copysign(x)
}

#[unsafe(no_mangle)]
extern "C" fn acosh(x: f64) -> f64 {
    let above = x - 1.0;
    match x {
        ..1.0 => f64::NAN,
        ..=2.0 => log1p(above + (2.0 * above + above * above).sqrt()),
        ..HUGE => log(2.0 * x - 1.0 / (x + (x * x - 1.0).sqrt())),
        _ => log(x) + LN_2,
    }
}

#[unsafe(no_mangle)]
extern "C" fn atanh(x: f64) -> f64 {
    let size = x.abs();
    let result = match size {
        ..TINY => size,
        ..0.5 => 0.5 * log1p(2.0 * size + 2.0 * size * size / (1.0 - size)),
        _ => 0.5 * log1p(2.0 * size / (1.0 - size)),
    };
    result.copysign(x)
}

/// The cosine of `x + tail` within an eighth of a turn, which the C library's `sin` and `cos` both call.
#[unsafe(no_mangle)]
extern "C" fn __cos(x: f64, tail: f64) -> f64 {
    const COEFFICIENTS: [f64; 6] = [
        0.041_666_666_666_666_6,
        -0.001_388_888_888_887_411,
        2.480_158_728_947_673e-5,
        -2.755_731_435_139_066_3e-7,
        2.087_572_321_298_175e-9,
        -1.135_964_755_778_819_5e-11,
    ];
    let square = x * x;
    let series = square * polynomial(&COEFFICIENTS, square);
    // A part of x²/2 that can be taken from 1 exactly.
    let exact = match high_word(x) {
        ..0x3fd3_3333 => 0.0,
        word @ ..=0x3fe9_0000 => f64::from_bits(u64::from(word - 0x20_0000) << 32),
        _ => 0.28125,
    };
    (1.0 - exact) - ((0.5 * square - exact) - (square * series - x * tail))
}
