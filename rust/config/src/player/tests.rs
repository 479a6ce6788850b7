use tempfile::TempDir;

use super::*;
use crate::fixtures::{create_player_directory, create_request, create_schema, create_schema_with_menu};

fn create_directory() -> (TempDir, PlayerDirectory) {
    let root = tempfile::tempdir().unwrap();
    let directory = create_player_directory(root.path().join("player"));
    (root, directory)
}

/// Opens the pack as a load does, and returns the choices that the load uses.
fn begin_load(player: &mut PlayerSettings, directory: Option<&PlayerDirectory>) -> String {
    let choices = player.select_choice_source(directory.cloned()).read_choices(&create_schema());
    player.set_schema(create_schema(), choices.clone());
    choices.to_list()
}

fn open_pack(directory: Option<&PlayerDirectory>) -> PlayerSettings {
    let mut player = PlayerSettings::default();
    begin_load(&mut player, directory);
    player
}

fn list_saved_choices(directory: &PlayerDirectory) -> String {
    begin_load(&mut PlayerSettings::default(), Some(directory))
}

fn choose_option(player: &mut PlayerSettings, name: &str, value: &str) {
    assert!(player.choose_option(&Request::default(), name, value));
}

#[test]
fn rejects_choices_before_pack_is_open() {
    let mut player = PlayerSettings::default();
    let request = Request::default();
    assert!(!player.choose_option(&request, "GAIN", "0.5"));
    assert!(!player.choose_profile(&request, "DIM"));
    assert!(!player.reset_choices());
    assert!(player.resolve_values(&request).is_none());
}

#[test]
fn rejects_unknown_options_values_and_profiles() {
    let mut player = open_pack(None);
    let revision = player.revision();
    let request = Request::default();
    assert!(!player.choose_option(&request, "MISSING", "1"));
    assert!(!player.choose_option(&request, "GAIN", "1.0); discard; //"));
    assert!(!player.choose_profile(&request, "MISSING"));
    assert_eq!(player.revision(), revision);
}

#[test]
fn keeps_only_choices_that_differ_from_game() {
    let mut player = open_pack(None);
    let request = create_request(None, "LEVEL=3");
    assert!(player.choose_profile(&request, "BRIGHT"));
    assert_eq!(begin_load(&mut player, None), "GAIN=2.0");
    player.record_success(None).unwrap();
    assert!(player.choose_option(&request, "LEVEL", "1"));
    assert_eq!(begin_load(&mut player, None), "GAIN=2.0,LEVEL=1");
    assert!(player.choose_option(&request, "GAIN", "1"));
    assert_eq!(begin_load(&mut player, None), "LEVEL=1");
    assert_eq!(player.resolve_values(&request).unwrap().value("LEVEL"), Some("1"));
}

#[test]
fn merges_choices_of_two_renderers() {
    let (_root, directory) = create_directory();
    let mut first = open_pack(Some(&directory));
    let mut second = open_pack(Some(&directory));
    choose_option(&mut first, "LEVEL", "2");
    choose_option(&mut second, "GAIN", "0.5");
    assert_eq!(list_saved_choices(&directory), "");
    first.record_success(Some(&directory)).unwrap();
    second.record_success(Some(&directory)).unwrap();
    assert_eq!(list_saved_choices(&directory), "GAIN=0.5,LEVEL=2");

    first.reset_choices();
    first.record_success(Some(&directory)).unwrap();
    assert_eq!(list_saved_choices(&directory), "");
}

#[test]
fn saves_choice_whose_load_was_interrupted() {
    let (_root, directory) = create_directory();
    let mut player = open_pack(Some(&directory));
    choose_option(&mut player, "LEVEL", "2");
    player.save_untested_choices(&directory).unwrap();

    let mut next_run = open_pack(Some(&directory));
    next_run.record_success(Some(&directory)).unwrap();
    assert!(!next_run.record_failure(Some(&directory)), "a choice that has loaded is not reverted");
    assert_eq!(list_saved_choices(&directory), "LEVEL=2");
}

#[test]
fn saves_every_choice_except_the_one_that_failed() {
    let (_root, directory) = create_directory();
    let mut player = open_pack(Some(&directory));
    choose_option(&mut player, "LEVEL", "2");
    choose_option(&mut player, "INVERT", "true");
    assert!(!player.record_failure(Some(&directory)));
    choose_option(&mut player, "GAIN", "0.5");
    assert!(!player.record_failure(Some(&directory)));
    player.save_untested_choices(&directory).unwrap();
    assert_eq!(list_saved_choices(&directory), "GAIN=0.5,LEVEL=2");
}

#[test]
fn reverts_untested_choice_only_if_that_repairs_the_pack() {
    let (_root, directory) = create_directory();
    let mut player = open_pack(Some(&directory));
    choose_option(&mut player, "LEVEL", "2");
    player.record_success(Some(&directory)).unwrap();
    choose_option(&mut player, "INVERT", "true");
    player.save_untested_choices(&directory).unwrap();

    let mut second_run = open_pack(Some(&directory));
    assert!(second_run.record_failure(Some(&directory)));
    assert_eq!(begin_load(&mut second_run, Some(&directory)), "LEVEL=2");
    assert!(!second_run.record_failure(Some(&directory)));
    second_run.save_untested_choices(&directory).unwrap();
    assert_eq!(list_saved_choices(&directory), "INVERT=true,LEVEL=2");

    let mut third_run = open_pack(Some(&directory));
    assert!(third_run.record_failure(Some(&directory)));
    third_run.record_success(Some(&directory)).unwrap();
    assert_eq!(list_saved_choices(&directory), "LEVEL=2");
}

#[test]
fn keeps_choices_for_the_run_if_directory_is_unwritable() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let directory = create_player_directory(file.path().join("player"));
    for (name, value) in [("LEVEL", "2"), ("GAIN", "0.5")] {
        let mut player = open_pack(Some(&directory));
        choose_option(&mut player, name, value);
        assert!(player.record_success(Some(&directory)).is_err());
    }
    assert_eq!(list_saved_choices(&directory), "GAIN=0.5,LEVEL=2");
}

#[test]
fn saves_only_what_player_changed() {
    let (_root, directory) = create_directory();
    let mut player = open_pack(Some(&directory));
    player.set_pack_path(Some("restored".into()));
    player.record_success(Some(&directory)).unwrap();
    player.save_untested_choices(&directory).unwrap();
    player.save_pack_path(&directory).unwrap();
    assert!(!directory.path().exists());

    player.choose_pack("chosen".into());
    player.save_pack_path(&directory).unwrap();
    player.choose_pack("invalid".into());
    player.record_failure(Some(&directory));
    player.save_pack_path(&directory).unwrap();
    assert_eq!(directory.read_last_pack().as_deref(), Some("chosen"));
}

#[test]
fn discards_choices_when_pack_changes() {
    let mut player = open_pack(None);
    choose_option(&mut player, "GAIN", "0.5");
    player.choose_pack("other".into());
    assert!(player.schema().is_none());
    assert_eq!(begin_load(&mut player, None), "");
}

#[test]
fn replaces_schema_only_when_menu_changes() {
    let mut player = open_pack(None);
    let original = Rc::clone(player.schema().unwrap());
    player.set_schema(create_schema(), Choices::default());
    assert!(Rc::ptr_eq(player.schema().unwrap(), &original));
    player.set_schema(create_schema_with_menu("", "option.GAIN=Gain"), Choices::default());
    assert!(!Rc::ptr_eq(player.schema().unwrap(), &original));
}
