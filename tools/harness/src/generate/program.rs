//! Random programs: their declarations, statements and side effects.

use std::fmt::Write;

use super::types::{BOOL, INT, SCALARS, Scalar, Type};

/// The maximum nesting depth of expressions and statements.
const MAX_DEPTH: u32 = 2;

/// Names that Godot or a later GLSL reserves, or that could collide with the names that the translators generate.
const CONFLICTING_NAMES: [&str; 10] =
    ["global", "instance", "sky", "fog", "TIME", "PI", "COLOR", "modus_x", "l_v1", "render_mode"];

/// Hashes every recorded value into `trace`, the stage's result. The hash depends on the order of the calls.
const PRELUDE: &str = "#version 430 compatibility
uint trace = 1u;
void recordValue(int value) { trace = (trace ^ uint(value)) * 2654435761u + (trace >> 15); }
bool recordAndTest(int value) { recordValue(value); return (trace & 64u) != 0u; }
";

pub struct Program {
    vertex: String,
    fragment: String,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    is_writable: bool,
}

#[derive(Clone)]
struct Function {
    name: String,
    result: Type,
    /// The qualifier and the type of each parameter.
    parameters: Vec<(&'static str, Type)>,
    is_pure: bool,
}

pub struct Generator {
    pub random: fastrand::Rng,
    structs: Vec<Type>,
    variables: Vec<Variable>,
    functions: Vec<Function>,
    variable_count: usize,
    is_in_loop: bool,
    /// Godot's SPIR-V optimiser skips a shader that computes an index into a vector, so most programs avoid that.
    indexes_vectors: bool,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        let mut generator = Generator {
            random: fastrand::Rng::with_seed(seed),
            structs: Vec::new(),
            variables: Vec::new(),
            functions: Vec::new(),
            variable_count: 0,
            is_in_loop: false,
            indexes_vectors: seed.is_multiple_of(4),
        };
        let common = generator.generate_common_declarations();
        let varying = std::iter::repeat_with(|| generator.generate_type(2))
            .find(|ty| !ty.has_bool() && ty.list_scalar_accesses("").len() <= 24);
        let varying = varying.unwrap_or(INT);
        let format_interface = |direction| {
            format!("flat {direction} {varying} vertexResult;\nflat {direction} uint vertexTrace;\n")
        };

        let body = generator.generate_stage_function("ivec2(viewWidth, 3)", &varying);
        let vertex = format!("{common}uniform float viewWidth;\n{}{body}", format_interface("out"));
        generator.variables.push(Variable {
            name: "vertexResult".into(),
            ty: varying.clone(),
            is_writable: false,
        });
        let body = generator.generate_stage_function("ivec2(gl_FragCoord.xy)", &INT);
        let main = format!(
            "void main() {{\n{}recordValue(evaluateStage());\nresult = uvec4(trace, trace >> 16, vertexTrace, vertexTrace >> 16) & 65535u;\n}}",
            format_record_statements("vertexResult", &varying)
        );
        Self {
            vertex,
            fragment: format!("{common}{}out uvec4 result;\n{body}{main}\n", format_interface("in")),
        }
    }

    /// Returns the vertex stage. `corner` is a GLSL expression for the quad's corner, from (0, 0) to (1, 1).
    pub fn build_vertex_source(&self, corner: &str) -> String {
        let position = format!("gl_Position = vec4({corner} * 2.0 - 1.0, 0.0, 1.0);");
        format!(
            "{}void main() {{ {position} vertexResult = evaluateStage(); vertexTrace = trace; }}\n",
            self.vertex
        )
    }

    pub fn fragment_source(&self) -> &str {
        &self.fragment
    }
}

/// Returns the statements that record each scalar of the variable `name`.
fn format_record_statements(name: &str, ty: &Type) -> String {
    ty.list_scalar_accesses(name)
        .iter()
        .map(|scalar| format!("recordValue(int({scalar})); "))
        .collect::<Vec<_>>()
        .concat()
        + "\n"
}

impl Generator {
    pub fn choose_random<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub fn generate_type(&mut self, depth: u32) -> Type {
        match self.random.u8(..8) {
            0 if depth > 0 => Type::Array(Box::new(self.generate_type(depth - 1)), self.random.usize(1..=3)),
            1 if depth > 0 && !self.structs.is_empty() => self.choose_random(&self.structs.clone()),
            2 => Type::Matrix(self.random.usize(2..=4), self.random.usize(2..=4)),
            _ => Type::Vector(self.choose_random(&SCALARS), self.random.usize(1..=4)),
        }
    }

    fn declare_variable(&mut self, ty: &Type, is_writable: bool) -> String {
        self.variable_count += 1;
        let name = CONFLICTING_NAMES
            .get(self.variable_count / 3)
            .filter(|_| self.variable_count.is_multiple_of(3))
            .map_or_else(|| format!("v{}", self.variable_count), ToString::to_string);
        self.variables.push(Variable { name: name.clone(), ty: ty.clone(), is_writable });
        name
    }

    fn generate_definition(&mut self, qualifier: &str, depth: u32) -> String {
        let ty = self.generate_type(2);
        let value = self.generate_expression(&ty, depth);
        format!("{qualifier}{ty} {} = {value};\n", self.declare_variable(&ty, qualifier.is_empty()))
    }

    /// Returns the declarations that both stages include.
    fn generate_common_declarations(&mut self) -> String {
        let mut code = String::from(PRELUDE);
        for ty in (2..=4).flat_map(|columns| (2..=4).map(move |rows| Type::Matrix(columns, rows))) {
            let _ = writeln!(
                code,
                "{ty} reduce({ty} m) {{ for (int c = 0; c < m.length(); ++c) m[c] = mod(m[c], 32.0); return m; }}"
            );
        }
        for struct_index in 0..2 {
            let fields: Vec<_> = (0..self.random.usize(1..=3)).map(|_| self.generate_type(1)).collect();
            let members: Vec<_> =
                fields.iter().enumerate().map(|(index, field)| format!("{field} f{index};")).collect();
            let _ = writeln!(code, "struct Struct{struct_index} {{ {} }};", members.join(" "));
            self.structs.push(Type::Struct(struct_index, fields));
        }
        for qualifier in ["const ", "const ", "", "", ""] {
            code += &self.generate_definition(qualifier, 0);
        }
        for is_pure in [true, true, true, false, false] {
            code += &self.generate_function(is_pure);
        }
        code
    }

    /// Returns a function definition. All functions share two names, which exercises overload resolution.
    fn generate_function(&mut self, is_pure: bool) -> String {
        let outer_variable_count = self.variables.len();
        let result = self.generate_type(1);
        let qualifiers: &[&str] = if is_pure { &["", "const ", "in "] } else { &["", "inout ", "out "] };
        let parameter_count = self.functions.len() % 3 + 1;
        let parameters: Vec<_> =
            (0..parameter_count).map(|_| (self.choose_random(qualifiers), self.generate_type(1))).collect();
        let mut parameter_declarations = Vec::new();
        let mut body = String::new();
        for (qualifier, ty) in &parameters {
            let initial_value = (*qualifier == "out ").then(|| self.generate_expression(ty, 1));
            let name = self.declare_variable(ty, *qualifier != "const ");
            if let Some(value) = initial_value {
                let _ = writeln!(body, "{name} = {value};");
            }
            parameter_declarations.push(format!("{qualifier}{ty} {name}"));
        }
        if !is_pure {
            body += &self.generate_block(2, 1);
        }
        let early_return_condition = self.generate_expression(&BOOL, 1);
        let early_return_value = self.generate_expression(&result, 1);
        let return_value = self.generate_expression(&result, MAX_DEPTH);
        self.variables.truncate(outer_variable_count);
        let name = if is_pure { "pureFunction" } else { "impureFunction" };
        let code = format!(
            "{result} {name}({}) {{\n{body}if ({early_return_condition}) return {early_return_value};\nreturn {return_value};\n}}\n",
            parameter_declarations.join(", ")
        );
        self.functions.push(Function { name: name.into(), result, parameters, is_pure });
        code
    }

    /// Returns the function `evaluateStage`, which computes a `result` from the `ivec2` expression `input`.
    fn generate_stage_function(&mut self, input: &str, result: &Type) -> String {
        let outer_variable_count = self.variables.len();
        let mut code = format!(
            "{result} evaluateStage() {{\nivec2 seed = {input};\nvec2 position = vec2(seed);\nrecordValue(seed.x * 16 + seed.y);\n"
        );
        for (name, scalar) in [("seed", Scalar::Int), ("position", Scalar::Float)] {
            self.variables.push(Variable {
                name: name.into(),
                ty: Type::Vector(scalar, 2),
                is_writable: true,
            });
        }
        for _ in 0..3 {
            code += &self.generate_definition("", MAX_DEPTH);
        }
        code += &self.generate_block(6, MAX_DEPTH);
        code.extend(
            self.variables.iter().map(|variable| format_record_statements(&variable.name, &variable.ty)),
        );
        let _ = writeln!(code, "return {};\n}}", self.generate_expression(result, MAX_DEPTH));
        self.variables.truncate(outer_variable_count);
        code
    }

    fn generate_block(&mut self, statement_count: usize, depth: u32) -> String {
        let outer_variable_count = self.variables.len();
        let code: String = (0..statement_count).map(|_| self.generate_statement(depth)).collect();
        self.variables.truncate(outer_variable_count);
        format!("{{\n{code}}}\n")
    }

    fn generate_statement(&mut self, depth: u32) -> String {
        match self.random.u8(..if depth == 0 { 7 } else { 12 }) {
            0 => {
                let definition = self.generate_definition("", MAX_DEPTH);
                definition
                    + &self
                        .variables
                        .last()
                        .map(|variable| format_record_statements(&variable.name, &variable.ty))
                        .unwrap_or_default()
            }
            1 if self.is_in_loop => {
                format!(
                    "if ({}) {};\n",
                    self.generate_condition(),
                    self.choose_random(&["break", "continue"])
                )
            }
            2 | 3 if let Some(call) = self.generate_impure_call() => call,
            4 => format!(
                "{} ? recordValue({}) : recordValue(7);\n",
                self.generate_condition(),
                self.generate_expression(&INT, MAX_DEPTH)
            ),
            7 | 8 => format!(
                "if ({}) {}else {}",
                self.generate_condition(),
                self.generate_block(2, depth - 1),
                self.generate_block(1, depth - 1)
            ),
            9 => self.generate_loop(depth - 1),
            10 | 11 => self.generate_switch(depth - 1),
            _ => format!("{};\n", self.generate_side_effect()),
        }
    }

    /// Returns a condition whose side effects, if any, have a defined order.
    fn generate_condition(&mut self) -> String {
        let pure_condition = self.generate_expression(&BOOL, MAX_DEPTH);
        let number = self.generate_expression(&INT, 1);
        match self.random.u8(..5) {
            0 => format!("({pure_condition} && recordAndTest({number}))"),
            1 => format!("(recordAndTest({number}) || ({}, {pure_condition}))", self.generate_side_effect()),
            _ => pure_condition,
        }
    }

    fn generate_side_effect(&mut self) -> String {
        let writable: Vec<_> =
            self.variables.iter().filter(|variable| variable.is_writable).cloned().collect();
        let mut ty = self.choose_random(&writable).ty;
        while self.random.bool()
            && let members @ [_, ..] = &ty.list_members()[..]
        {
            ty = self.choose_random(members).1;
        }
        let Some(lvalue) = self.generate_variable_access(&ty, 1, true) else {
            return "recordValue(0)".into();
        };
        // Mesa's OpenGL compiler miscompiles an aggregate assignment whose right side reads the assigned variable.
        let all_variables = self.variables.clone();
        if matches!(ty, Type::Array(..) | Type::Struct(..)) {
            self.variables.retain(|variable| lvalue.split(['[', '.']).next() != Some(&variable.name));
        }
        let value = self.generate_expression(&ty, MAX_DEPTH);
        self.variables = all_variables;
        match (self.random.u8(..4), &ty) {
            (0, Type::Vector(Scalar::Int | Scalar::Uint, _)) => {
                format!("{lvalue} {} {value}", self.choose_random(&["+=", "-=", "*=", "^=", "|="]))
            }
            (1, Type::Vector(Scalar::Int | Scalar::Uint, 1)) => format!("recordValue(int({lvalue}++) * 3)"),
            (1, Type::Vector(Scalar::Int | Scalar::Uint, _)) => format!("recordValue(int((--{lvalue}).y))"),
            (2, Type::Matrix(..)) => format!("{lvalue} *= -1"),
            (3, _) => {
                format!("recordValue(int({}))", ty.list_scalar_accesses(&format!("({lvalue} = {value})"))[0])
            }
            _ => format!("{lvalue} = {value}"),
        }
    }

    fn generate_loop(&mut self, depth: u32) -> String {
        let outer_variable_count = self.variables.len();
        let was_in_loop = std::mem::replace(&mut self.is_in_loop, true);
        let counter = self.declare_variable(&INT, false);
        let body = self.generate_block(3, depth);
        self.variables.truncate(outer_variable_count);
        self.is_in_loop = was_in_loop;
        match self.random.u8(..4) {
            0 => format!(
                "for (int {counter} = 0; float({counter}) < 3.0; {counter}++, recordValue({counter})) {body}"
            ),
            1 => format!("{{ int {counter} = 3; while ({counter}-- > 0) {body}}}\n"),
            2 => format!("{{ int {counter} = 0; do {body}while (++{counter} < 2); }}\n"),
            _ => format!("{{ int {counter} = 0; do {body}while (false); }}\n"),
        }
    }

    fn generate_switch(&mut self, depth: u32) -> String {
        let mut labels = ["case 0:", "case 1:", "case 1 + 1:", "default:"];
        self.random.shuffle(&mut labels);
        let mut code = format!("switch ({} & 3) {{\n", self.generate_expression(&INT, MAX_DEPTH));
        for label in &labels[self.random.usize(..2)..] {
            code += &format!(
                "{label} {}{}",
                self.generate_block(1, depth),
                self.choose_random(&["", "break;\n"])
            );
        }
        code + "}\n"
    }

    /// Returns an expression that accesses a variable, or a member of one, of `target_type`. Indices may be dynamic if
    /// `depth` is positive.
    pub fn generate_variable_access(
        &mut self,
        target_type: &Type,
        depth: u32,
        must_be_writable: bool,
    ) -> Option<String> {
        fn contains_type(container_type: &Type, target_type: &Type) -> bool {
            container_type == target_type
                || container_type.list_members().iter().any(|(_, member)| contains_type(member, target_type))
        }
        let is_candidate = |variable: &&Variable| {
            (variable.is_writable || !must_be_writable) && contains_type(&variable.ty, target_type)
        };
        let candidates: Vec<_> = self.variables.iter().filter(is_candidate).collect();
        let Variable { name: mut access, mut ty, .. } = self.random.choice(candidates)?.clone();
        while ty != *target_type {
            let members: Vec<_> = ty
                .list_members()
                .into_iter()
                .filter(|(_, member)| contains_type(member, target_type))
                .collect();
            let (accessor, member) = self.choose_random(&members);
            let allows_dynamic_index =
                accessor.starts_with('[') && (self.indexes_vectors || !matches!(ty, Type::Vector(..)));
            let is_dynamic_index = depth > 0 && allows_dynamic_index && self.random.bool();
            access += &if is_dynamic_index {
                format!("[({} & 255) % {}]", self.generate_expression(&INT, 0), members.len())
            } else {
                accessor
            };
            ty = member;
        }
        Some(access)
    }

    pub fn generate_pure_call(&mut self, result: &Type, depth: u32) -> Option<String> {
        let candidates: Vec<_> =
            self.functions.iter().filter(|function| function.is_pure && function.result == *result).collect();
        let function = self.random.choice(candidates)?.clone();
        let arguments: Vec<_> =
            function.parameters.iter().map(|(_, ty)| self.generate_expression(ty, depth)).collect();
        Some(format!("{}({})", function.name, arguments.join(", ")))
    }

    /// Returns a block that calls an impure function. Each output argument is a new variable, because GLSL does not
    /// define the order in which they are copied out.
    fn generate_impure_call(&mut self) -> Option<String> {
        let candidates: Vec<_> = self.functions.iter().filter(|function| !function.is_pure).collect();
        let function = self.random.choice(candidates)?.clone();
        let mut declarations = String::new();
        let mut arguments = Vec::new();
        let mut record_statements = format_record_statements("returned", &function.result);
        for (index, (qualifier, ty)) in function.parameters.iter().enumerate() {
            let value = self.generate_expression(ty, 1);
            if qualifier.is_empty() {
                arguments.push(value);
            } else {
                declarations += &format!("{ty} argument{index} = {value};\n");
                record_statements += &format_record_statements(&format!("argument{index}"), ty);
                arguments.push(format!("argument{index}"));
            }
        }
        Some(format!(
            "{{\n{declarations}{} returned = {}({});\n{record_statements}}}\n",
            function.result,
            function.name,
            arguments.join(", ")
        ))
    }
}
