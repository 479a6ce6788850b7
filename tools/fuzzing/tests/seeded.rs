//! A short, reproducible run of every fuzz target on random mutations of its seed inputs.

use std::panic;

use fastrand::Rng;
use gdiris_fuzzing::Target;

const CASE_COUNT: usize = 1500;
/// A run in which fewer inputs are accepted tests little more than the error path.
const MIN_ACCEPTED_COUNT: usize = CASE_COUNT / 50;
const RANDOM_SEED: u64 = 1;

/// Splits `input` into tokens at whitespace and punctuation, then inserts, replaces, duplicates or removes up to three.
fn mutate_input(input: &str, dictionary: &[String], rng: &mut Rng) -> String {
    let mut tokens: Vec<_> = input.split_inclusive([' ', '\n', '(', ';']).collect();
    for _ in 0..rng.u8(1..=3) {
        let index = rng.usize(..tokens.len());
        let dictionary_token = dictionary[rng.usize(..dictionary.len())].as_str();
        match rng.u8(..4) {
            0 => tokens.insert(index, dictionary_token),
            1 => tokens[index] = dictionary_token,
            2 => tokens.insert(index, tokens[rng.usize(..tokens.len())]),
            _ => tokens[index] = "",
        }
    }
    tokens.concat()
}

fn run_target(target_name: &str) {
    let target = Target::from_name(target_name).unwrap();
    let seeds = (target.collect_seeds)();
    let dictionary = target.parse_dictionary();
    let mut rng = Rng::with_seed(RANDOM_SEED);

    let mut accepted_count = 0;
    for seed in seeds.iter().cycle().take(CASE_COUNT) {
        let input = mutate_input(seed, &dictionary, &mut rng);
        let Ok(is_accepted) = panic::catch_unwind(|| (target.check_input)(&input)) else {
            panic!("target {target_name} panicked on this input:\n{input}")
        };
        if is_accepted {
            accepted_count += 1;
        }
    }
    assert!(
        accepted_count > MIN_ACCEPTED_COUNT,
        "{accepted_count} of {CASE_COUNT} inputs were accepted, expected more than {MIN_ACCEPTED_COUNT}"
    );
}

#[test]
fn preprocesses_mutated_shaders() {
    run_target("preprocessor");
}

#[test]
fn plans_packs_with_mutated_properties() {
    run_target("properties");
}

#[test]
fn evaluates_mutated_expressions() {
    run_target("expressions");
}

#[test]
fn translates_mutated_programs_to_vulkan() {
    run_target("vulkan");
}

#[test]
fn translates_mutated_programs_to_godot() {
    run_target("godot");
}
