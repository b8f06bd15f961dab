//! What each instruction means.

mod asynchronous;
mod atomic;
mod barrier;
mod bits;
mod cluster;
mod compare;
mod control;
mod convert;
mod float;
mod integer;
mod matrix;
mod mbarrier;
mod memory;
mod moves;
mod small_float;
mod stack;
mod texture;
mod transcendental;
mod video;
mod warp;

use super::*;
use syntax::{Class, Operand, Scalar, StateSpace};

impl Lowerer<'_> {
    pub(super) fn dispatch(&mut self) -> Result<()> {
        match self.instruction().opcode {
            "add" | "addc" | "sub" | "subc" | "mul" | "mul24" | "mad" | "madc" | "mad24"
            | "fma" | "div" | "rem" | "abs" | "neg" | "min" | "max" | "sad" | "rcp" | "sqrt"
            | "rsqrt" | "ex2" | "lg2" | "sin" | "cos" | "tanh" | "copysign" | "testp" => {
                self.arithmetic()
            }
            "clmad" => self.carryless_product(),
            "dp2a" | "dp4a" => self.dot_product(),
            "and" | "or" | "xor" | "not" | "cnot" | "lop3" => self.logic(),
            "shl" | "shr" | "shf" => self.shift(),
            "popc" | "clz" | "bfind" | "brev" | "fns" => self.bit_search(),
            "bfe" | "bfi" | "bmsk" | "szext" => self.bit_field(),
            "prmt" => self.permute(),
            "set" | "setp" => self.set(),
            "selp" | "slct" => self.select(),
            "cvt" => self.convert(),
            "mov" => self.mov(),
            "cvta" => self.convert_address(),
            "isspacep" => self.is_in_space(),
            "ld" | "ldu" => self.load(),
            "st" if !self.flag("bulk") => self.store(),
            "atom" | "red" => self.atomic(),
            "membar" | "fence" => self.fence(),
            "bar" | "barrier" => self.synchronize(),
            "mbarrier" => self.memory_barrier(),
            "cp" => self.copy(),
            "alloca" | "stacksave" | "stackrestore" => self.use_stack(),
            "mapa" | "getctarank" => self.locate_in_cluster(),
            "clusterlaunchcontrol" => self.control_launch(),
            "elect" => self.elect(),
            "shfl" | "vote" | "match" | "redux" | "activemask" => self.warp_operation(),
            "bra" | "brx" | "ret" | "exit" | "trap" | "brkpt" => self.transfer_control(),
            "mma" | "wmma" | "ldmatrix" | "stmatrix" | "movmatrix" => self.matrix(),
            "tex" | "tld4" | "txq" | "suld" | "sust" | "sured" | "suq" | "istypep" => {
                self.texture()
            }
            "call" => self.call(),
            "nanosleep" => self.sleep(),
            // Hints, which change no result.
            "prefetch" | "prefetchu" | "applypriority" | "discard" | "pmevent"
            | "griddepcontrol" | "setmaxnreg" => return Ok(()),
            "createpolicy" => return self.cache_policy(),
            opcode if opcode.starts_with('v') => self.video(),
            _ => self.unsupported(),
        }?;
        self.no_modifiers_left()
    }

    fn arithmetic(&mut self) -> Result<()> {
        if let Some(part) = self.take_with(integer::packed_part) {
            return self.packed_integers(part);
        }
        if self.flag("f32x2") {
            return self.float_pair();
        }
        let ty = self.take_type()?;
        match ty.class() {
            Class::Float => self.float(ty),
            Class::SmallFloat => self.small_float(ty),
            Class::Pred => self.invalid("expected a numeric type"),
            _ => self.integer(ty),
        }
    }
}
