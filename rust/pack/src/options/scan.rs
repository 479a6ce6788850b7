//! Finds the options in all source that a program could include, and rewrites their declarations with new values.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declaration::Declaration;
use super::{OptionKind, Options, is_same_value};
use crate::diagnostic::check_byte_limit;
use crate::files::{File, Files};
use crate::preprocess::{SourceEditor, parse_include_path, scan_identifier};
use crate::programs::is_stage_file;
use crate::{Diagnostic, Result, limits};

/// A line that declares an option.
#[derive(Clone, Debug)]
pub(super) struct DeclarationSite {
    /// An index into [`Files::iter`].
    file: usize,
    /// The 0-based line index.
    line: usize,
    name: String,
}

struct Scanner<'a> {
    files: &'a Files,
    visited: Vec<bool>,
    byte_count: usize,
    value_count: usize,
    /// The names that some `#ifdef` or `#ifndef` tests.
    tested_names: FxHashSet<String>,
    result: Options,
}

pub(super) fn scan_options(files: &Files) -> Result<Options> {
    let visited = vec![false; files.iter().len()];
    let mut scanner = Scanner {
        files,
        visited,
        byte_count: 0,
        value_count: 0,
        tested_names: FxHashSet::default(),
        result: Options::default(),
    };
    for (index, file) in files.iter().enumerate().filter(|(_, file)| is_stage_file(&file.path)) {
        scanner.scan_file(index, file, 0)?;
    }
    let Scanner { mut result, tested_names, .. } = scanner;
    result.options.retain(|option| option.kind != OptionKind::Switch || tested_names.contains(&option.name));
    result.by_name = result.options.iter().map(|option| option.name.clone()).zip(0..).collect();
    Ok(result)
}

impl Scanner<'_> {
    fn scan_file(&mut self, index: usize, file: &File, depth: usize) -> Result<()> {
        if depth > limits::MAX_INCLUDE_DEPTH || std::mem::replace(&mut self.visited[index], true) {
            return Ok(());
        }
        self.byte_count += file.bytes.len();
        check_byte_limit(
            "the pack's shader source",
            self.byte_count as u64,
            limits::MAX_SOURCE_BYTES as u64,
        )?;
        for (line_index, line) in file.text()?.lines().enumerate() {
            if let Some(declaration) = Declaration::parse(line) {
                self.add_declaration(
                    &declaration,
                    DeclarationSite { file: index, line: line_index, name: declaration.name.into() },
                )?;
            } else if let Some(directive) = line.trim_start().strip_prefix('#').map(str::trim_start) {
                if let Some(name) =
                    directive.strip_prefix("ifdef").or_else(|| directive.strip_prefix("ifndef"))
                {
                    self.tested_names.insert(scan_identifier(name.trim_start()).into());
                } else if let Some(included) =
                    parse_include_path(directive).and_then(|path| self.files.find(Some(file), path))
                {
                    self.scan_file(included.index, included.file, depth + 1)?;
                }
            }
        }
        Ok(())
    }

    /// The first declaration with at least two values defines the option. Until then, each replaces the previous one.
    fn add_declaration(&mut self, declaration: &Declaration, site: DeclarationSite) -> Result<()> {
        let Options { options, by_name, sites, .. } = &mut self.result;
        if sites.len() >= limits::MAX_OPTION_COUNT {
            return Err(Diagnostic::limit_exceeded(
                "the pack declares too many options",
                limits::MAX_OPTION_COUNT,
            ));
        }
        let option = declaration.to_option();
        self.value_count += option.values.len();
        if self.value_count > limits::MAX_OPTION_VALUE_COUNT {
            return Err(Diagnostic::limit_exceeded(
                "the pack's options have too many values",
                limits::MAX_OPTION_VALUE_COUNT,
            ));
        }
        match by_name.get(declaration.name) {
            Some(&index) if options[index].values.len() < 2 => options[index] = option,
            Some(_) => {}
            None => {
                by_name.insert(site.name.clone(), options.len());
                options.push(option);
            }
        }
        sites.push(site);
        Ok(())
    }
}

/// The declarations to rewrite. Maps a file index and a line index to the option's default and its new value.
pub(crate) struct OptionEdits<'a>(FxHashMap<usize, FxHashMap<usize, (&'a str, &'a str)>>);

impl<'a> OptionEdits<'a> {
    pub fn new(options: &'a Options, choices: &'a BTreeMap<String, String>) -> Self {
        let mut edits = Self(FxHashMap::default());
        for site in &options.sites {
            if let Some((option, value)) = options.option(&site.name).zip(choices.get(&site.name))
                && *value != option.default
            {
                edits.0.entry(site.file).or_default().insert(site.line, (&option.default, value));
            }
        }
        edits
    }
}

impl SourceEditor for OptionEdits<'_> {
    /// A declaration with the same name but a different default is not the option, and is left unchanged.
    fn apply_edits<'t>(&self, file: usize, text: Cow<'t, str>) -> Cow<'t, str> {
        let Some(edits) = self.0.get(&file) else { return text };
        let mut edited = String::with_capacity(text.len());
        for (line_index, line) in text.lines().enumerate() {
            let replacement = edits.get(&line_index).and_then(|&(default, value)| {
                let declaration = Declaration::parse(line)?;
                is_same_value(declaration.default, default).then(|| declaration.format_with_value(value))
            });
            edited.extend([replacement.as_deref().unwrap_or(line), "\n"]);
        }
        edited.into()
    }
}
