//! Reads the `uniform` declarations of the shell's files, for a backend that has to lay them out itself.
//!
//! Each declaration is one line: `uniform TYPE NAME;`, with an optional `= DEFAULT` or, for a sampler, `: HINTS`.

use gdiris_pack::{Scalar, Value};
use gdiris_translate::Uniform;

use crate::code::{MAP_SAMPLERS, SHELL_FILES};

/// The parameters of every vertex layout.
pub struct ShellDeclarations {
    pub uniforms: Vec<Uniform>,
    /// The material's textures, which have its filter and wrap mode.
    pub map_samplers: [&'static str; 6],
    /// The textures that the shell only fetches texels from.
    pub table_samplers: Vec<&'static str>,
}

pub fn collect_declarations() -> ShellDeclarations {
    let mut declarations =
        ShellDeclarations { uniforms: Vec::new(), map_samplers: MAP_SAMPLERS, table_samplers: Vec::new() };
    let lines = SHELL_FILES.into_iter().flat_map(str::lines);
    for declaration in lines.filter_map(|line| line.strip_prefix("uniform ")) {
        let mut words = declaration.split([' ', ';', '(', ')', ',']).filter(|word| !word.is_empty());
        let [type_name, name] = [(); 2].map(|()| words.next().expect("a declaration has a type and a name"));
        if type_name == "sampler2D" {
            declarations.table_samplers.push(name);
        } else if declarations.uniforms.iter().all(|uniform| uniform.name != name) {
            let numbers: Vec<f64> = words.filter_map(|word| word.parse().ok()).collect();
            let value = create_default_value(type_name, &numbers);
            declarations.uniforms.push(Uniform { name: name.into(), ty: value.ty, initializer: Some(value) });
        }
    }
    declarations
}

/// Returns `code` without its `uniform` declarations.
pub fn remove_declarations(code: &str) -> String {
    code.split_inclusive('\n').filter(|line| !line.starts_with("uniform ")).collect()
}

/// `numbers` are the arguments of the constructor: none for zero, one for all components, or one for each.
fn create_default_value(type_name: &str, numbers: &[f64]) -> Value {
    let scalar = if type_name.starts_with('i') { Scalar::Int } else { Scalar::Float };
    let row_count = type_name.chars().last().and_then(|last| last.to_digit(10)).unwrap_or(1) as usize;
    let mut components: Vec<_> = numbers.iter().copied().cycle().take(row_count).collect();
    components.resize(row_count, 0.0);
    Value::from_components(scalar, &components)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_types_and_defaults() {
        let declarations = collect_declarations();
        let find_default =
            |name| declarations.uniforms.iter().find(|uniform| uniform.name == name).unwrap().default_value();
        assert_eq!(find_default("iris_tint"), [1.0; 4].into());
        assert_eq!(find_default("iris_surface_block"), [-1.0, -1.0, 0.0].into());
        assert_eq!(find_default("iris_flip_cosine"), [2.0].into());
        assert_eq!(find_default("iris_billboard"), [0, 0].into());
        assert!(declarations.table_samplers.contains(&"iris_light_grid"));
    }

    #[test]
    fn reads_type_of_every_declaration() {
        let code = SHELL_FILES.concat();
        for uniform in collect_declarations().uniforms {
            assert!(
                code.contains(&format!("uniform {} {}", uniform.type_name(), uniform.name)),
                "{uniform:?}"
            );
        }
    }
}
