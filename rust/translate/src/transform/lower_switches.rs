//! Turns each `switch` into `if` statements inside a loop that runs once, so that `break` keeps its meaning.
//!
//! Godot's parser miscounts braces after a `break` or `return` inside a case, and may accept the misparsed
//! result. It also rejects `continue` in a switch, and any case after `default`.

use crate::ir::{
    BOOL, Binary, Block, Case, Expr, Module, Statement, StatementKind, Storage, rewrite_statements,
};

pub fn lower_switches(module: &mut Module) {
    module.edit_bodies(|module, _, body| {
        rewrite_statements(body, &mut |statement, block| {
            let StatementKind::Switch(selector, cases) = statement.kind else { return block.push(statement) };
            let variable = module.add_variable("selector", selector.ty.clone(), Storage::Local);
            block.push(Statement { kind: StatementKind::Declare(variable, Some(selector)), ..statement });
            let mut branches = lower_cases(module, &module.read_variable(variable), cases, block);
            let mut continue_flag = None;
            replace_continues(module, &mut branches, &mut continue_flag, block);
            block.push(StatementKind::DoWhile(branches, Expr::boolean(false)).into());
            if let Some(flag) = continue_flag {
                block
                    .push(StatementKind::If(flag, vec![StatementKind::Continue.into()], Block::new()).into());
            }
        });
    });
}

/// Declares in `block` a `bool` that is initially false, and returns a read of it.
fn declare_flag(module: &mut Module, name: &str, block: &mut Block) -> Expr {
    let variable = module.add_variable(name, BOOL, Storage::Local);
    block.push(StatementKind::Declare(variable, Some(Expr::boolean(false))).into());
    module.read_variable(variable)
}

/// Returns one `if` statement for each of `cases`. Declares the fall-through flag in `preamble` if it is
/// needed.
fn lower_cases(module: &mut Module, selector: &Expr, cases: Vec<Case>, preamble: &mut Block) -> Block {
    let labels: Vec<_> = cases.iter().map(|case| case.label.clone()).collect();
    let mut branches = Block::new();
    let mut fallthrough_flag: Option<Expr> = None;
    let mut falls_through = false;
    for (index, Case { label, mut body }) in cases.into_iter().enumerate() {
        let compare = |op, label: &Expr| selector.clone().binary(op, label.clone());
        // `default` branches only later labels: a value that matches an earlier label can only arrive by falling
        // through.
        let later_labels = labels[index + 1..].iter().flatten();
        let mut condition = match label {
            Some(label) => compare(Binary::Equal, &label),
            None => build_conjunction(later_labels.map(|label| compare(Binary::NotEqual, label)).collect()),
        };
        if let Some(fallthrough_flag) = fallthrough_flag.clone().filter(|_| falls_through) {
            condition = condition.binary(Binary::Or, fallthrough_flag);
        }
        falls_through = index + 1 < labels.len() && !body.last().is_some_and(Statement::is_jump);
        if falls_through {
            let fallthrough_flag =
                fallthrough_flag.get_or_insert_with(|| declare_flag(module, "falls", preamble));
            body.push(fallthrough_flag.clone().assign(Expr::boolean(true)).into());
        }
        branches.push(StatementKind::If(condition, body, Block::new()).into());
    }
    branches
}

/// Joins `conditions` with `&&` in a balanced tree, so that its height is logarithmic in the number of cases.
fn build_conjunction(mut conditions: Vec<Expr>) -> Expr {
    if conditions.len() <= 1 {
        return conditions.pop().unwrap_or_else(|| Expr::boolean(true));
    }
    let second_half = conditions.split_off(conditions.len() / 2);
    build_conjunction(conditions).binary(Binary::And, build_conjunction(second_half))
}

/// Replaces each `continue` with setting `flag` and a `break`. Declares the flag in `preamble` on first use.
fn replace_continues(module: &mut Module, block: &mut Block, flag: &mut Option<Expr>, preamble: &mut Block) {
    for mut statement in std::mem::take(block) {
        match statement.kind {
            StatementKind::If(..) => {
                statement.visit_blocks_mut(|inner| replace_continues(module, inner, flag, preamble));
            }
            StatementKind::Continue => {
                let flag = flag.get_or_insert_with(|| declare_flag(module, "continues", preamble));
                block.push(flag.clone().assign(Expr::boolean(true)).into());
                statement = Statement { kind: StatementKind::Break, ..statement };
            }
            _ => {}
        }
        block.push(statement);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_preserves_color, has_statement};

    #[test]
    fn preserves_fallthrough_with_default_before_cases() {
        let module = assert_preserves_color(
            lower_switches,
            "int select(int n) {
                int sum = 0;
                switch (n) {
                    case 0: int shared_by_cases = 1; sum += shared_by_cases;
                    default: sum += 10;
                    case 1: case 2: shared_by_cases = 100; sum += shared_by_cases; break;
                    case -3: if (sum == 0) return 5; sum = 6;
                }
                return sum;
            }
            void main() { gl_FragColor = vec4(select(0), select(7), select(2), select(-3)); }",
            [111.0, 110.0, 100.0, 5.0],
        );
        assert!(!has_statement(&module, |kind| matches!(kind, StatementKind::Switch(..))));
    }

    #[test]
    fn continues_enclosing_loop_from_nested_switches() {
        assert_preserves_color(
            lower_switches,
            "void main() {
                vec4 counts = vec4(0);
                uint n = 0u;
                for (int i = 0; i < 4; i++) {
                    switch (n++) {
                        case 0u: continue;
                        case 1u: switch (i) { case 1: if (n == 2u) continue; }
                        case 2u: counts.x++; break;
                    }
                    counts.y++;
                }
                gl_FragColor = vec4(counts.xy, n, 0);
            }",
            [1.0, 2.0, 4.0, 0.0],
        );
    }
}
