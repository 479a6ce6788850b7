//! Parses a `.shader_test` file.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

/// The width and height of piglit's window, in pixels.
pub const WINDOW_SIZE: u32 = 250;

const PASSTHROUGH_VERTEX_SOURCE: &str =
    "attribute vec4 piglit_vertex;\nvoid main() { gl_Position = piglit_vertex; }";
const FIXED_FUNCTION_VERTEX_SOURCE: &str =
    "void main() { gl_Position = ftransform(); gl_FrontColor = gl_Color; }";
const FIXED_FUNCTION_FRAGMENT_SOURCE: &str = "void main() { gl_FragColor = gl_Color; }";

#[derive(Default)]
pub struct ShaderTest {
    pub name: String,
    pub version: u32,
    pub vertex: String,
    pub fragment: String,
    /// The type and number of components of each uniform that the test sets, by its name or path.
    pub uniforms: BTreeMap<String, (String, usize)>,
    pub draws: Vec<Draw>,
    pub probes: Vec<Probe>,
}

#[derive(Clone)]
pub struct Draw {
    /// x, y, width and height.
    pub rectangle: [f32; 4],
    /// Left, right, bottom and top.
    pub ortho: [f32; 4],
    /// The bits of each uniform that has been set.
    pub values: BTreeMap<String, Vec<u32>>,
}

pub struct Probe {
    /// x, y, width and height, in pixels.
    pub area: [u32; 4],
    /// Three or four channels.
    pub expected: Vec<f32>,
    pub tolerance: [f32; 4],
    /// The indices in [`ShaderTest::draws`] of the draws since the last clear.
    pub draws: Range<usize>,
    pub background: [f32; 4],
}

/// The OpenGL state that the test commands modify.
struct GlState {
    draw: Draw,
    clear_color: [f32; 4],
    background: [f32; 4],
    first_visible_draw: usize,
    tolerance: [f32; 4],
}

impl ShaderTest {
    /// Parses the test `name` from `text`. An error names the feature that a pack cannot express.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let mut sections = BTreeMap::new();
        for (header, body) in
            format!("\n{text}").split("\n[").skip(1).filter_map(|section| section.split_once(']'))
        {
            let is_supported =
                ["require", "vertex shader", "vertex shader passthrough", "fragment shader", "test"]
                    .contains(&header);
            ensure!(is_supported, "section [{header}]");
            ensure!(
                sections.insert(header.to_owned(), body.to_owned()).is_none(),
                "multiple sources in one stage"
            );
        }
        let get_section =
            |header, default: &str| sections.get(header).map_or(default, String::as_str).to_owned();
        let default_vertex_source = if sections.contains_key("vertex shader passthrough") {
            PASSTHROUGH_VERTEX_SOURCE
        } else {
            FIXED_FUNCTION_VERTEX_SOURCE
        };
        let mut test = Self {
            name: name.into(),
            version: if name.starts_with("glsl-1.30") { 130 } else { 120 },
            vertex: get_section("vertex shader", default_vertex_source),
            fragment: get_section("fragment shader", FIXED_FUNCTION_FRAGMENT_SOURCE),
            ..Self::default()
        };
        let draw = Draw { rectangle: [0.0; 4], ortho: [-1.0, 1.0, -1.0, 1.0], values: BTreeMap::new() };
        let mut state = GlState {
            draw,
            clear_color: [0.0; 4],
            background: [0.0; 4],
            first_visible_draw: 0,
            tolerance: [0.01; 4],
        };
        for line in get_section("test", "").lines() {
            let words = line.split('#').next().unwrap_or_default().split([' ', '\t', ',', '(', ')', ';']);
            test.parse_command(&mut state, &words.filter(|word| !word.is_empty()).collect::<Vec<_>>())?;
        }
        ensure!(!test.probes.is_empty() && !test.draws.is_empty(), "test without a draw or a probe");
        Ok(test)
    }

    fn parse_command(&mut self, state: &mut GlState, words: &[&str]) -> Result<()> {
        let window_size = WINDOW_SIZE as f32;
        match words {
            [] | ["link", "success"] => {}
            ["clear"] => {
                state.background = state.clear_color;
                state.first_visible_draw = self.draws.len();
            }
            ["clear", "color", color @ ..] => state.clear_color = parse_numbers(color)?,
            ["tolerance", channels @ ..] => state.tolerance = parse_numbers(channels)?,
            ["ortho"] => state.draw.ortho = [0.0, window_size, 0.0, window_size],
            ["ortho", planes @ ..] => state.draw.ortho = parse_numbers(planes)?,
            ["uniform", ty, name, values @ ..] => {
                let values = values
                    .iter()
                    .take(count_components(ty))
                    .map(|value| parse_bits(ty, value))
                    .collect::<Result<Vec<_>>>()?;
                self.uniforms.insert((*name).into(), ((*ty).into(), values.len()));
                state.draw.values.insert((*name).into(), values);
            }
            ["draw", "rect", "ortho", pixels @ ..] => {
                let [x, y, width, height] = parse_numbers(pixels)?.map(|pixels| 2.0 * pixels / window_size);
                self.draws.push(Draw { rectangle: [x - 1.0, y - 1.0, width, height], ..state.draw.clone() });
            }
            ["draw", "rect", rectangle @ ..] => {
                self.draws.push(Draw { rectangle: parse_numbers(rectangle)?, ..state.draw.clone() });
            }
            ["probe", "all", channels, color @ ..] => {
                self.add_probe(state, [0.0, 0.0, window_size, window_size], channels, color)?;
            }
            ["probe", "rect", channels, x, y, width, height, color @ ..] => {
                self.add_probe(state, parse_numbers(&[x, y, width, height])?, channels, color)?;
            }
            ["probe", channels, x, y, color @ ..] => {
                self.add_probe(state, parse_numbers(&[x, y, "1", "1"])?, channels, color)?;
            }
            ["relative", "probe", channels, x, y, color @ ..] => {
                let [x, y] =
                    parse_numbers(&[x, y])?.map(|fraction| (fraction * window_size).min(window_size - 1.0));
                self.add_probe(state, [x, y, 1.0, 1.0], channels, color)?;
            }
            ["clip", ..] | ["enable", _] => bail!("fixed-function clipping or lighting"),
            ["texture", ..] => bail!("depth textures or explicit mip levels"),
            [first, rest @ ..] => bail!("command \"{first} {}\"", rest.first().unwrap_or(&"")),
        }
        Ok(())
    }

    fn add_probe(&mut self, state: &GlState, area: [f32; 4], channels: &str, color: &[&str]) -> Result<()> {
        self.probes.push(Probe {
            area: area.map(|pixels| pixels as u32),
            expected: color
                .iter()
                .take(channels.len())
                .map(|channel| parse_number(channel))
                .collect::<Result<_>>()?,
            tolerance: state.tolerance,
            draws: state.first_visible_draw..self.draws.len(),
            background: state.background,
        });
        Ok(())
    }
}

fn parse_number(word: &str) -> Result<f32> {
    word.strip_suffix('f')
        .and_then(|digits| digits.parse().ok())
        .or_else(|| word.parse().ok())
        .with_context(|| format!("number \"{word}\""))
}

fn parse_numbers<const N: usize>(words: &[&str]) -> Result<[f32; N]> {
    let numbers = words.iter().take(N).map(|word| parse_number(word)).collect::<Result<Vec<_>>>()?;
    numbers.try_into().ok().with_context(|| format!("command with the arguments {words:?}"))
}

fn count_components(ty: &str) -> usize {
    let dimensions: Vec<_> =
        ty.chars().filter_map(|digit| digit.to_digit(10)).map(|dimension| dimension as usize).collect();
    if ty.starts_with("mat")
        && let [dimension] = dimensions[..]
    {
        dimension * dimension
    } else {
        dimensions.iter().product()
    }
}

pub fn is_float(ty: &str) -> bool {
    !ty.starts_with(['i', 'u'])
}

/// Returns the bits of `word` as a component of `ty`. A hexadecimal number is a bit pattern, even for a float.
fn parse_bits(ty: &str, word: &str) -> Result<u32> {
    match word.strip_prefix("0x") {
        Some(digits) => Ok(u32::from_str_radix(digits, 16)?),
        None if is_float(ty) => Ok(parse_number(word)?.to_bits()),
        None => Ok(word.parse::<f64>()? as i64 as u32),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn assigns_draws_since_last_clear_to_probe() {
        let commands = "[test]\nuniform ivec2 n -1 2\ndraw rect -1 -1 2 2\nclear color 0 0 1 0\nclear
            draw rect ortho 0 0 125 250\nrelative probe rgb (1.0, 0.5) (0.0, 1.0, 0.0)";
        let test = ShaderTest::parse("a", commands).unwrap();
        assert_eq!(test.draws[1].rectangle, [-1.0, -1.0, 1.0, 2.0]);
        assert_eq!(test.draws[1].values["n"], [u32::MAX, 2]);
        let probe = &test.probes[0];
        assert_eq!(probe.area, [249, 125, 1, 1]);
        assert_eq!(probe.draws, 1..2);
        assert_eq!(probe.background, [0.0, 0.0, 1.0, 0.0]);
    }
}
