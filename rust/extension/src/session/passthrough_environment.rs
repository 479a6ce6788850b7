//! A copy of the game's environment without the post-processing that would alter the pack's image.

use godot::classes::Environment;
use godot::classes::environment::{AmbientSource, BgMode, ReflectionSource};
use godot::prelude::*;

/// The properties that light and fog the surfaces that Godot still draws. All others keep their default, which is off.
const COPIED_PREFIXES: [&str; 7] =
    ["background_", "sky", "ambient_light_", "reflected_light_", "fog_", "volumetric_fog_", "sdfgi_"];

pub struct PassthroughEnvironment {
    copy: Gd<Environment>,
    /// Each copied property, with the value that the source last had.
    properties: Vec<(StringName, Variant)>,
    /// The source when the game has no environment.
    default_source: Gd<Environment>,
    /// Whether the pack covers every pixel, so that Godot's background need not be drawn.
    is_background_covered: bool,
}

impl PassthroughEnvironment {
    pub fn new() -> Self {
        let copy = Environment::new_gd();
        let property_list = copy.get_property_list();
        let names =
            property_list.iter_shared().filter_map(|property| Some(property.get("name")?.to_string()));
        let copied_names = names.filter(|name| COPIED_PREFIXES.iter().any(|prefix| name.starts_with(prefix)));
        // Starting with no values makes the first synchronization count as a change.
        let properties = copied_names.map(|name| (StringName::from(&name), Variant::nil())).collect();
        Self { copy, properties, default_source: Environment::new_gd(), is_background_covered: false }
    }

    /// Copies what has changed in `source`, which signals no change. Returns the copy.
    pub fn synchronize(&mut self, source: Option<Gd<Environment>>, is_background_covered: bool) -> Rid {
        let has_new_mode = std::mem::replace(&mut self.is_background_covered, is_background_covered)
            != is_background_covered;
        let source = source.unwrap_or_else(|| self.default_source.clone());
        let mut has_changed = false;
        for (name, previous) in &mut self.properties {
            let value = source.get(&*name);
            if has_new_mode || value != *previous {
                self.copy.set(&*name, &value);
                *previous = value;
                has_changed = true;
            }
        }
        if has_changed && self.is_background_covered {
            self.remove_background(&source);
        }
        self.copy.get_rid()
    }

    /// Ambient light and reflections that came from the background then have to name their source.
    fn remove_background(&mut self, source: &Environment) {
        self.copy.set_background(BgMode::KEEP);
        let has_sky = source.get_background() == BgMode::SKY;
        if source.get_ambient_source() == AmbientSource::BG {
            self.copy.set_ambient_source(if has_sky { AmbientSource::SKY } else { AmbientSource::COLOR });
            if source.get_background() == BgMode::COLOR {
                self.copy.set_ambient_light_color(source.get_bg_color());
            }
        }
        if source.get_reflection_source() == ReflectionSource::BG {
            self.copy.set_reflection_source(if has_sky {
                ReflectionSource::SKY
            } else {
                ReflectionSource::DISABLED
            });
        }
    }
}
