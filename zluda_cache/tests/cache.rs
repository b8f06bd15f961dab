//! The cache's promises, each in a folder of its own.

use std::{
    fs::{self, File, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    thread,
    time::{Duration, SystemTime},
};
use zluda_cache::{Key, Settings, Store};

const BLOCK: u64 = 4096;

fn settings(name: &str, max_size: u64) -> Settings {
    let parent = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("cache")
        .join(name);
    _ = fs::remove_dir_all(&parent);
    Settings {
        folder: parent.join("kernels"),
        max_size,
        disabled: false,
    }
}

fn store(name: &str, max_size: u64) -> (Store, PathBuf) {
    let settings = settings(name, max_size);
    (Store::new(&settings), settings.folder)
}

fn entry(folder: &Path, key: impl std::hash::Hash) -> PathBuf {
    folder.join(Key::of(key).to_string())
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn results_are_made_once_for_each_key_and_errors_each_time() {
    let made = |key, value| zluda_cache::cached(("test", key), || value);
    assert_eq!(made("a", Ok(1)), Ok(1));
    zluda_cache::start(&settings("results", 1 << 20));
    assert_eq!(made("a", Err("refused")), Err("refused"));
    assert_eq!(made("a", Ok(2)), Ok(2));
    assert_eq!(made("a", Ok(3)), Ok(2));
    assert_eq!(made("b", Ok(4)), Ok(4));
}

#[test]
fn keys_tell_apart_how_text_is_divided() {
    assert_ne!(Key::of(["ab", "c"]), Key::of(["a", "bc"]));
}

#[test]
fn a_damaged_entry_is_a_miss_and_is_replaced() {
    let (store, folder) = store("damaged", 1 << 20);
    store.write(Key::of(1), b"first");
    store.write(Key::of(2), b"second");
    let whole = fs::read(entry(&folder, 1)).unwrap();
    let cut = (0..whole.len()).map(|length| whole[..length].to_vec());
    let flipped = (0..whole.len()).map(|at| {
        let mut bytes = whole.clone();
        bytes[at] ^= 1;
        bytes
    });
    for bytes in cut.chain(flipped).chain(fs::read(entry(&folder, 2))) {
        fs::write(entry(&folder, 1), bytes).unwrap();
        assert_eq!(store.read(Key::of(1)), None);
    }
    store.write(Key::of(1), b"first");
    assert_eq!(store.read(Key::of(1)).unwrap(), b"first");
}

#[test]
fn what_others_could_have_written_is_not_read() {
    let (store, folder) = store("private", 1 << 20);
    store.write(Key::of(1), b"code");
    for (path, own, open) in [
        (folder.clone(), 0o700, 0o770),
        (entry(&folder, 1), 0o600, 0o602),
    ] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, own);
        set_mode(&path, open);
        assert_eq!(store.read(Key::of(1)), None);
        set_mode(&path, own);
        assert!(store.read(Key::of(1)).is_some());

        let elsewhere = path.with_file_name("elsewhere");
        fs::rename(&path, &elsewhere).unwrap();
        symlink(&elsewhere, &path).unwrap();
        assert_eq!(store.read(Key::of(1)), None);
        fs::remove_file(&path).unwrap();
        fs::rename(&elsewhere, &path).unwrap();
    }
}

#[test]
fn a_folder_that_cannot_be_made_is_an_empty_cache() {
    let (store, folder) = store("unwritable", 1 << 20);
    fs::create_dir_all(folder.parent().unwrap()).unwrap();
    fs::write(&folder, "a file").unwrap();
    store.write(Key::of(1), b"code");
    assert_eq!(store.read(Key::of(1)), None);
    assert_eq!(fs::read(&folder).unwrap(), b"a file");
}

#[test]
fn the_entries_unused_for_longest_make_room() {
    let (store, folder) = store("eviction", 10 * BLOCK);
    for number in 0..10 {
        store.write(Key::of(number), b"code");
        let then = SystemTime::now() - Duration::from_secs(3600 * (20 - number));
        let file = File::open(entry(&folder, number)).unwrap();
        file.set_modified(then).unwrap();
    }
    let is_kept = |number: u64| store.read(Key::of(number)).is_some();
    assert!(is_kept(0));
    store.write(Key::of(10u64), b"code");
    assert_eq!([0, 1, 9, 10].map(is_kept), [true, false, true, true]);

    store.write(Key::of(11u64), &[0; 10 * BLOCK as usize]);
    assert_eq!([0, 11].map(is_kept), [true, false]);
}

#[test]
fn the_limit_covers_abandoned_drafts_and_outlasts_the_tally() {
    let (store, folder) = store("abandoned", 10 * BLOCK);
    store.write(Key::of(0), b"code");
    let draft = entry(&folder, 1).with_extension("123");
    fs::write(&draft, [0; 9 * BLOCK as usize]).unwrap();
    fs::remove_file(folder.join("tally")).unwrap();
    store.write(Key::of(2), b"code");
    assert!(!draft.exists());
}

#[test]
fn clearing_leaves_other_files() {
    let (store, folder) = store("clearing", 1 << 20);
    store.clear().unwrap();
    store.write(Key::of(1), &[1; 5000]);
    fs::write(folder.join("notes"), "mine").unwrap();
    let usage = store.usage().unwrap();
    assert_eq!((usage.entries, usage.bytes), (1, 2 * BLOCK));
    store.clear().unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert!(folder.join("notes").exists());
}

#[test]
fn writers_at_once_never_show_a_wrong_entry() {
    const WRITERS: u64 = 8;
    let settings = settings("crowd", 40 * BLOCK);
    let contents = |number: u64| vec![number as u8; 100 * number as usize];
    let work = |writer: u64| {
        let store = Store::new(&settings);
        for number in (0..300).map(|step| step * (writer + 1) % 61) {
            match store.read(Key::of(number)) {
                Some(bytes) => assert_eq!(bytes, contents(number)),
                None => store.write(Key::of(number), &contents(number)),
            }
        }
    };
    thread::scope(|scope| (0..WRITERS).for_each(|writer| _ = scope.spawn(move || work(writer))));
    // What a race has left uncounted is found at the next eviction.
    let store = Store::new(&settings);
    (100..141).for_each(|number| store.write(Key::of(number), b"code"));
    assert!(store.usage().unwrap().bytes <= settings.max_size);
}

#[test]
fn settings_follow_the_environment() {
    let read = |variables: &[(&str, &str)]| {
        let all = || variables.iter().chain(&[("HOME", "/home")]);
        Settings::from_variables(|name| Some(all().find(|it| it.0 == name)?.1.into()))
    };
    let parent = |variables| read(variables).unwrap().folder.parent().unwrap().to_owned();
    assert_eq!(parent(&[]), Path::new("/home/.cache/zluda"));
    assert_eq!(parent(&[("XDG_CACHE_HOME", "relative")]), parent(&[]));
    assert_eq!(parent(&[("XDG_CACHE_HOME", "/x")]), Path::new("/x/zluda"));
    assert_eq!(parent(&[("ZLUDA_CACHE_DIR", " /a b ")]), Path::new("/a b"));
    assert!(parent(&[("ZLUDA_CACHE_DIR", "here")]).is_absolute());

    let disabled = |value| read(&[("CUDA_CACHE_DISABLE", value)]).map(|it| it.disabled);
    assert_eq!(
        [" 1", "True", "0", ""].map(disabled),
        [true, true, false, false].map(Ok)
    );
    assert!(
        disabled("maybe")
            .unwrap_err()
            .contains("CUDA_CACHE_DISABLE")
    );

    let size = |value| read(&[("CUDA_CACHE_MAXSIZE", value)]).map(|it| it.max_size);
    assert_eq!(
        ["", "5000 ", "99999999999"].map(size),
        [1 << 30, 5000, 4 << 30].map(Ok)
    );
    assert!(size("-1").unwrap_err().contains("CUDA_CACHE_MAXSIZE"));
}
