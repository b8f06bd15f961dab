use super::*;

#[test]
fn printed_text_parses_to_the_same_function() {
    let reparse = |text: String| text.parse::<Function>().unwrap().to_string();
    let original = lower(include_str!("sample.ptx"))
        .unwrap()
        .function
        .to_string();
    let renumbered = reparse(original.clone());
    assert_eq!(original.lines().count(), renumbered.lines().count());
    assert_eq!(reparse(renumbered.clone()), renumbered);
}

#[test]
fn the_verifier_refuses_malformed_functions() {
    for (text, reason) in [
        ("x:i32 = add 1:i32, 1:i64", "wrong types in add"),
        ("x:f32 = popcount 1.0:f32", "wrong types in popcount"),
        ("store.shared.4 0:i64, 1:i32", "wrong types in store"),
        ("x:i32 = if 1:pred {\nyield 1:i32\n}", "wrong types in if"),
        (
            "loop i:i32 = 0:i32 {\nrepeat 1:pred\n}",
            "wrong types in loop",
        ),
        (
            "if 1:pred {\nx:i32 = thread_id.x\n}\ny:i32 = not x",
            "not visible",
        ),
        ("x:i32 = not x", "not visible"),
        ("x:i32 = nonsense", "line 1"),
    ] {
        let error = text.parse::<Function>().unwrap_err();
        assert!(error.contains(reason), "{text}: {error}");
    }
}
