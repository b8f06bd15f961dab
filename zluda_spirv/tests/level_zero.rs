//! Checks kernels for Level Zero with `spirv-val`, and what they ask of a launch.

mod kernels;
mod validator;

use zluda_ptx::Module;
use zluda_spirv::kernel::{Compiled, Features, Interface, compile};

const LARGE: Features = Features {
    doubles: true,
    exact_division: true,
    max_group_size: 1024,
    max_arguments_size: 2048,
    clock_khz: 1_000_000,
};
const SMALL: Features = Features {
    doubles: false,
    exact_division: false,
    max_group_size: 32,
    max_arguments_size: 256,
    clock_khz: 1_300_000,
};

fn compiled(body: &str, features: &Features) -> Compiled {
    let ptx = ".version 8.0 .target sm_80 .address_size 64 .entry test() { ret; }";
    let module = Module::load(vec![ptx.into()]).unwrap();
    let mut kernel = module.lower(0, 1024).unwrap();
    kernel.function = kernels::parse(body);
    compile(&kernel, features, kernels::BLOCK).unwrap()
}

fn interface(body: &str, features: &Features) -> Interface {
    compiled(&format!("{body}\nstore.global.4 out, a"), features).interface
}

#[test]
fn modules_are_valid() {
    for (name, body) in validator::bodies() {
        for features in [LARGE, SMALL] {
            let words = compiled(body, &features).words;
            assert!(validator::accepts(&words, "spv1.3"), "{name}, {features:?}");
        }
    }
}

#[test]
fn only_warps_make_the_group_flat() {
    let plain = interface("", &LARGE);
    assert_eq!((plain.group, plain.uses_warps), (kernels::BLOCK, false));
    let warps = interface("a:i32 = shuffle b, 1:i32", &LARGE);
    assert_eq!((warps.group, warps.uses_warps), ([64, 1, 1], true));
}

#[test]
fn a_large_block_runs_in_a_smaller_group() {
    assert_eq!(interface("", &SMALL).group, [32, 1, 1]);
}

#[test]
fn parameters_past_the_limit_or_indexed_come_from_the_buffer() {
    let passing = |offset, features| {
        let found = interface(&format!("a:i32 = load.param.4.readonly {offset}"), features);
        (found.value_size, found.reads_param_buffer)
    };
    assert_eq!(passing("1000:i32", &LARGE), (1008, false));
    assert_eq!(passing("1000:i32", &SMALL), (8, true));
    assert_eq!(passing("thread", &LARGE), (8, true));
}
