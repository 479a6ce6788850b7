use std::fs;

use tempfile::TempDir;

use super::*;
use crate::fixtures::write_file;

const TIMEOUT: Duration = Duration::from_secs(30);
/// Longer than [`TIMEOUT`], so that a test passes only if an event arrives.
const NO_RESCAN: Duration = Duration::from_secs(3600);

/// Creates a temporary directory that contains the directory `pack`, and returns both.
fn create_pack() -> (TempDir, PathBuf) {
    let root = tempfile::tempdir().unwrap();
    let pack = root.path().join("pack");
    write_file(pack.join("shaders/lib/settings.glsl"), "original");
    (root, pack)
}

/// Starts a watcher, and waits until its first scan has passed without finding a change.
fn start_idle_watcher(path: &Path) -> FileWatcher {
    let watcher = FileWatcher::start_with_rescan_interval(path.into(), NO_RESCAN);
    assert_unchanged(&watcher);
    watcher
}

#[track_caller]
fn assert_unchanged(watcher: &FileWatcher) {
    thread::sleep(SETTLE_TIME * 3);
    assert!(!watcher.has_changed(), "the watcher reported a change");
}

#[track_caller]
fn wait_for_change(watcher: &FileWatcher) {
    let start = Instant::now();
    while !watcher.has_changed() {
        assert!(start.elapsed() < TIMEOUT, "timeout after {TIMEOUT:?} waiting for a change");
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn detects_edit_immediately_after_start() {
    let (_root, pack) = create_pack();
    let watcher = FileWatcher::start_with_rescan_interval(pack.clone(), NO_RESCAN);
    write_file(pack.join("shaders/lib/settings.glsl"), "edited");
    wait_for_change(&watcher);
}

#[test]
fn detects_edit_when_path_is_shaders_directory() {
    let (_root, pack) = create_pack();
    let watcher = start_idle_watcher(&pack.join("shaders"));
    write_file(pack.join("shaders/lib/settings.glsl"), "edited");
    wait_for_change(&watcher);
}

#[test]
fn ignores_reads_hidden_files_and_files_outside_shaders() {
    let (root, pack) = create_pack();
    let watcher = start_idle_watcher(&pack);
    fs::read(pack.join("shaders/lib/settings.glsl")).unwrap();
    for file in ["pack.txt", "pack/notes.txt", "pack/shaders/.final.fsh.swp", "pack/.git/shaders/file"] {
        write_file(root.path().join(file), "text");
    }
    assert_unchanged(&watcher);

    write_file(pack.join("shaders/lib/settings.glsl"), "edited");
    wait_for_change(&watcher);
}

#[test]
fn waits_until_writes_stop() {
    let (_root, pack) = create_pack();
    let watcher = start_idle_watcher(&pack);
    let mut longest_gap = Duration::ZERO;
    for index in 0..60 {
        let start = Instant::now();
        write_file(pack.join(format!("shaders/{index}.glsl")), "text");
        thread::sleep(SETTLE_TIME / 20);
        longest_gap = longest_gap.max(start.elapsed());
    }
    // A heavily loaded machine can stall this thread for so long that the writes have in fact settled.
    assert!(!watcher.has_changed() || longest_gap * 2 > SETTLE_TIME, "a change was reported during writes");
    wait_for_change(&watcher);
}

#[test]
fn detects_zip_replaced_by_rename() {
    let root = tempfile::tempdir().unwrap();
    let zip_path = root.path().join("pack.zip");
    let download_path = root.path().join("download");
    write_file(&zip_path, "original");
    write_file(&download_path, "replacement");
    let watcher = start_idle_watcher(&zip_path);
    fs::rename(download_path, zip_path).unwrap();
    wait_for_change(&watcher);
}

#[test]
fn detects_directory_deleted_and_created_again() {
    let (_root, pack) = create_pack();
    let watcher = start_idle_watcher(&pack);
    fs::remove_dir_all(&pack).unwrap();
    write_file(pack.join("shaders/lib/settings.glsl"), "replacement");
    wait_for_change(&watcher);
}

#[test]
fn detects_missing_pack_created_in_steps() {
    let root = tempfile::tempdir().unwrap();
    let pack = root.path().join("packs/pack");
    let watcher = start_idle_watcher(&pack);
    fs::create_dir_all(pack.join("first/second")).unwrap();
    assert_unchanged(&watcher);
    write_file(pack.join("first/second/shaders/final.fsh"), "text");
    wait_for_change(&watcher);
}

#[test]
fn detects_edit_at_greatest_shaders_depth() {
    let root = tempfile::tempdir().unwrap();
    let files = ["a", "b", "c"].map(|name| root.path().join(format!("wrapper/{name}/shaders/lib/file")));
    for file in &files {
        write_file(file, "original");
    }
    for file in &files {
        let watcher = start_idle_watcher(root.path());
        write_file(file, "edited");
        wait_for_change(&watcher);
    }
}

#[cfg(unix)]
#[test]
fn detects_edit_behind_symbolic_link() {
    let (root, pack) = create_pack();
    let link = root.path().join("link");
    std::os::unix::fs::symlink(&pack, &link).unwrap();
    let watcher = start_idle_watcher(&link);
    write_file(pack.join("shaders/lib/settings.glsl"), "edited");
    wait_for_change(&watcher);
}

#[test]
fn detects_change_without_event_by_rescanning() {
    let root = tempfile::tempdir().unwrap();
    let pack = root.path().join("game/packs/pack");
    write_file(pack.join("shaders/final.fsh"), "text");
    let watcher = FileWatcher::start_with_rescan_interval(pack, SETTLE_TIME);
    assert_unchanged(&watcher);
    // Windows cannot rename the ancestor of a watched directory.
    if fs::rename(root.path().join("game"), root.path().join("renamed")).is_err() {
        fs::remove_dir_all(root.path().join("game")).unwrap();
    }
    wait_for_change(&watcher);
}

#[test]
fn polls_pack_with_too_many_directories() {
    let (_root, pack) = create_pack();
    for index in 0..100 {
        fs::create_dir(pack.join(index.to_string())).unwrap();
    }
    assert!(Subscription::new(&pack, || {}).is_none());
    let watcher = start_idle_watcher(&pack);
    write_file(pack.join("shaders/lib/settings.glsl"), "edited");
    wait_for_change(&watcher);
}

#[test]
fn releases_event_handler_before_drop_returns() {
    let (_root, pack) = create_pack();
    let (sender, receiver) = mpsc::channel();
    drop(Subscription::new(&pack, move || _ = sender.send(())).unwrap());
    while receiver.try_recv().is_ok() {}
    assert_eq!(receiver.try_recv(), Err(mpsc::TryRecvError::Disconnected));
}

#[test]
fn stops_without_waiting_for_rescan() {
    let (_root, pack) = create_pack();
    let watcher = start_idle_watcher(&pack);
    let start = Instant::now();
    drop(watcher);
    assert!(start.elapsed() < TIMEOUT);
}
