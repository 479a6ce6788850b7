//! The compiled form of custom uniforms: straight-line code over scalar registers.
//!
//! The compiler splits vectors into components and folds constants. There are no branches, so a `smooth` is updated
//! even in an `if` case that is not selected.

use gdiris_pack::Value;

use crate::math::{Random, smooth_towards};
use crate::value::Slot;

/// `smooth` takes a fade time in seconds, in which the difference to the target decays to 1/1024: ten half-lives.
const HALF_LIVES_PER_FADE: f64 = 10.0;

#[derive(Clone, Copy, Debug)]
pub struct Register(u32);

#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Load {
        slot: Slot,
        column: u8,
        row: u8,
    },
    Store {
        slot: Slot,
        row: u8,
        source: Register,
    },
    Unary(fn(f64) -> f64, Register),
    Binary(fn(f64, f64) -> f64, Register, Register),
    Select {
        condition: Register,
        then: Register,
        otherwise: Register,
    },
    /// Keeps its state between runs in its output register.
    Smooth {
        target: Register,
        rise: Register,
        fall: Register,
    },
    Random,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    registers: Vec<f64>,
    /// Each instruction with its output register, sorted by register. All other registers hold constants.
    instructions: Vec<(Register, Instruction)>,
    random: Random,
}

impl Program {
    pub fn add_constant(&mut self, value: f64) -> Register {
        self.registers.push(value);
        Register(self.registers.len() as u32 - 1)
    }

    /// Returns the value of `register` if it is a constant, which means that no instruction writes it.
    pub fn get_constant(&self, register: Register) -> Option<f64> {
        let is_written = self.instructions.binary_search_by_key(&register.0, |(output, _)| output.0).is_ok();
        if is_written { None } else { Some(self.registers[register.0 as usize]) }
    }

    pub fn emit(&mut self, instruction: Instruction) -> Register {
        // The initial NaN makes a `smooth` start at its target.
        let output = self.add_constant(f64::NAN);
        self.instructions.push((output, instruction));
        output
    }

    pub fn emit_unary(&mut self, function: fn(f64) -> f64, x: Register) -> Register {
        match self.get_constant(x) {
            Some(x) => self.add_constant(function(x)),
            None => self.emit(Instruction::Unary(function, x)),
        }
    }

    pub fn emit_binary(&mut self, function: fn(f64, f64) -> f64, x: Register, y: Register) -> Register {
        match self.get_constant(x).zip(self.get_constant(y)) {
            Some((x, y)) => self.add_constant(function(x, y)),
            None => self.emit(Instruction::Binary(function, x, y)),
        }
    }

    /// Returns the register count and the instruction count, for [`Self::roll_back`].
    pub fn checkpoint(&self) -> [usize; 2] {
        [self.registers.len(), self.instructions.len()]
    }

    pub fn roll_back(&mut self, [register_count, instruction_count]: [usize; 2]) {
        self.registers.truncate(register_count);
        self.instructions.truncate(instruction_count);
    }

    /// Executes the program once on `values`. `elapsed_seconds` is the time since the previous run.
    pub fn run(&mut self, values: &mut [Value], elapsed_seconds: f64) {
        for &(output, instruction) in &self.instructions {
            let read = |register: Register| self.registers[register.0 as usize];
            self.registers[output.0 as usize] = match instruction {
                Instruction::Load { slot, column, row } => {
                    values[slot.0].columns[column as usize][row as usize]
                }
                Instruction::Store { slot, row, source } => {
                    values[slot.0].columns[0][row as usize] = read(source);
                    continue;
                }
                Instruction::Unary(function, x) => function(read(x)),
                Instruction::Binary(function, x, y) => function(read(x), read(y)),
                Instruction::Select { condition, then, otherwise } => {
                    read(if read(condition) != 0.0 { then } else { otherwise })
                }
                Instruction::Smooth { target, rise, fall } => {
                    let value = read(output);
                    let target = read(target);
                    let fade_time = read(if target > value { rise } else { fall });
                    smooth_towards(value, target, fade_time / HALF_LIVES_PER_FADE, elapsed_seconds)
                }
                Instruction::Random => self.random.next_f32().into(),
            };
        }
    }
}
