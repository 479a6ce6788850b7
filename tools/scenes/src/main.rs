//! Exports scenes for the Godot demo.

use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;

#[derive(Parser)]
#[command(about = "Exports the demo scenes, each to a subdirectory with the scene's name")]
struct Arguments {
    /// The directory in which to create the scene directories
    output_directory: PathBuf,
    /// The scenes to export
    #[arg(default_values = list_voxel_scene_names())]
    names: Vec<String>,
}

fn list_voxel_scene_names() -> impl Iterator<Item = &'static str> {
    gdiris_scenes::list_scene_names().filter(|name| gdiris_scenes::find_scene_script(name).is_none())
}

fn main() -> anyhow::Result<()> {
    let Arguments { output_directory, names } = Arguments::parse();
    for name in names {
        let scene_directory = output_directory.join(&name);
        let scene = gdiris_scenes::generate_scene(&name)?;
        scene
            .export(&scene_directory)
            .with_context(|| format!("cannot write {}", scene_directory.display()))?;
    }
    Ok(())
}
