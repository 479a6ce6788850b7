//! The command line flags that describe a [`CaptureConfig`].

use std::num::NonZeroU32;
use std::path::PathBuf;

use gdiris_world::World;
use glam::Vec3;

use crate::CaptureConfig;

#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct CaptureArgs {
    /// The shader pack: a directory or a zip file
    #[arg(long)]
    pub pack: Option<PathBuf>,
    /// Values for the pack's options, which override the profile
    #[arg(long, value_name = "NAME=VALUE,...", value_delimiter = ',', value_parser = parse_option)]
    pub options: Vec<(String, String)>,
    /// One of the pack's profiles, or highest for its last one
    #[arg(long)]
    pub profile: Option<String>,
    /// The name of the scene to render
    #[arg(long, default_value_t = CaptureConfig::default().scene)]
    pub scene: String,
    /// One of the scene's views, such as underwater
    #[arg(long, default_value_t = CaptureConfig::default().view)]
    pub view: String,
    /// The image size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<[u32; 2]>,
    /// The number of frames to render
    #[arg(long, default_value_t = CaptureConfig::default().frame_count)]
    pub frames: NonZeroU32,
    /// The time between frames [default: 1/60]
    #[arg(long, value_name = "SECONDS")]
    pub frame_time: Option<f32>,
    /// The time of day: 0 is morning, 6000 noon and 18000 midnight
    #[arg(long, value_name = "TICKS")]
    pub time: Option<f64>,
    /// The rain strength, from 0 to 1
    #[arg(long, value_name = "STRENGTH", num_args = 0..=1, default_missing_value = "1")]
    pub rain: Option<f32>,
    /// Other fields of the world state, such as '(biome: "desert", day: 4)'
    #[arg(long, value_name = "RON", value_parser = |text: &str| ron::from_str::<World>(text))]
    pub world: Option<World>,
    /// Overrides the view's camera position
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_vector, allow_hyphen_values = true)]
    pub position: Option<Vec3>,
    /// Overrides the point that the camera looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_vector, allow_hyphen_values = true)]
    pub look_at: Option<Vec3>,
    /// Overrides the view's vertical field of view
    #[arg(long, value_name = "DEGREES")]
    pub fov: Option<f32>,
    /// The camera's velocity, in blocks per second
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_vector, allow_hyphen_values = true)]
    pub velocity: Option<Vec3>,
    /// The camera's yaw rate to the left, in degrees per second
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
    pub turn: Option<f32>,
    /// Writes the last frame to this file
    #[arg(long, value_name = "FILE.png")]
    pub shot: Option<PathBuf>,
    /// Writes the pack's buffers to this directory after the last frame
    #[arg(long, value_name = "DIRECTORY")]
    pub dump: Option<PathBuf>,
}

impl From<CaptureArgs> for CaptureConfig {
    fn from(args: CaptureArgs) -> Self {
        let world = args.world.unwrap_or_default();
        Self {
            pack: args.pack.unwrap_or_default(),
            options: args.options.into_iter().collect(),
            profile: args.profile,
            scene: args.scene,
            size: args.size.unwrap_or(Self::default().size),
            frame_count: args.frames,
            frame_time: args.frame_time.unwrap_or(Self::default().frame_time),
            view: args.view,
            position: args.position,
            look_at: args.look_at,
            fov: args.fov,
            velocity: args.velocity.unwrap_or_default(),
            yaw_rate: args.turn.unwrap_or_default(),
            world: World {
                time: args.time.unwrap_or(world.time),
                rain: args.rain.unwrap_or(world.rain),
                ..world
            },
            output: args.shot,
            dump_directory: args.dump,
        }
    }
}

fn parse_option(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().into(), value.trim().into()))
}

fn parse_numbers<T: std::str::FromStr, const N: usize>(text: &str, separator: char) -> Option<[T; N]> {
    let numbers: Option<Vec<T>> = text.split(separator).map(|number| number.trim().parse().ok()).collect();
    numbers?.try_into().ok()
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    parse_numbers(text, 'x')
        .map(|dimensions| dimensions.map(NonZeroU32::get))
        .ok_or("expected a size such as 1280x720")
}

fn parse_vector(text: &str) -> Result<Vec3, &'static str> {
    parse_numbers(text, ',').map(Vec3::from_array).ok_or("expected three numbers, such as 0,70,-8")
}
