//! Packs, values and files that several modules' tests use.

use std::fs;
use std::path::{Path, PathBuf};

use gdiris_pack::{Choices, Pack, Request};

use crate::{OptionSchema, PlayerDirectory};

const SHADER: &str = "
#define GAIN 1.0 // [0.5 1.0 2.0]
#define LEVEL 1 // [1 2 3]
//#define INVERT
#ifdef INVERT
#endif
void main() { gl_FragColor = vec4(GAIN * float(LEVEL)); }
";
const PROFILES: &str = "profile.DIM=GAIN=0.5 LEVEL=1\nprofile.BRIGHT=GAIN=2.0 LEVEL=3\n";

/// Returns the schema of a pack with the options `GAIN`, `LEVEL` and `INVERT`, and the profiles `DIM` and `BRIGHT`.
pub fn create_schema() -> OptionSchema {
    create_schema_with_menu("", "")
}

/// Returns that schema with `screens` appended to `shaders.properties`, and with `labels` as the language file.
pub fn create_schema_with_menu(screens: &str, labels: &str) -> OptionSchema {
    let files = [
        ("shaders/final.fsh".into(), SHADER.into()),
        ("shaders/shaders.properties".into(), format!("{PROFILES}{screens}").into()),
        ("shaders/lang/en_us.lang".into(), labels.into()),
    ];
    OptionSchema::from_pack("packs/example", &Pack::from_files("example", files).unwrap(), "en_us")
}

pub fn parse_choices(list: &str) -> Choices {
    list.parse().unwrap()
}

pub fn create_request(profile: Option<&str>, options: &str) -> Request {
    Request { profile: profile.map(Into::into), options: parse_choices(options).0, ..Request::default() }
}

/// Writes a file, and creates its parent directories if necessary.
pub fn write_file(path: impl AsRef<Path>, text: &str) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

pub fn create_player_directory(path: PathBuf) -> PlayerDirectory {
    PlayerDirectory::new(path, |pack_path| Some(fs::canonicalize(pack_path).ok()?.to_str()?.into()))
}
