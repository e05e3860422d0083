use std::thread;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use rstest::rstest;

use super::*;
use crate::values::{Path, Segment};

fn usage(reads: &Reads, path: &str) -> Usage {
    let path: Path = path.parse().unwrap();
    let place = path.segments().iter().fold(reads.root(), |place, segment| match segment {
        Segment::Key(key) => place.key(key),
        Segment::Index(_) => place.entry(),
    });
    place.usage()
}

fn scan_one(template: &str) -> Reads {
    scan([("templates/t.yaml", template)], [])
}

/// Each reads `a.b`, and neither `a.x` nor `x`.
const READERS: &[&str] = &[
    "{{ .Values.a.b }}",
    "{{- $.Values.a.b | quote -}}",
    "{{if.Values.a.b}}{{end}}",
    "{{ (.Values.a).b }}",
    "{{ .Values.AsMap.a.b }}",
    "{{/* .Values.x }} */}}{{- /* .Values.a.x */ -}} .Values.x {{ \"}}\\\"\" }}{{ `\\` }}{{ '\"' }}{{-3}}{{ .Values.a.b }}",
    "{{\r\n  .Values.a.b\r\n  | default 1.5e+3 | }}",
    "{{ $a := .Values.a }}{{ $a.b }}",
    "{{ $v := dict }}{{ if .Values.c }}{{ $v = .Values.a }}{{ end }}{{ $v.b }}",
    "{{ $v := .Values.a }}{{ if true }}{{ $v := .Values.c }}{{ $v.x }}{{ end }}{{ $v.b }}",
    "{{ with .Values.a }}{{ .b }}{{ end }}",
    "{{ with .Values.c }}{{ .x }}{{ else with .Values.a }}{{ .b }}{{ else }}{{ .x }}{{ end }}",
    "{{ with $a := .Values.a }}{{ else if $a.b }}{{ end }}",
    "{{ range .Values.c }}{{ $.Values.a.b }}{{ .x }}{{ break }}{{ else }}{{ end }}",
    r#"{{ range $key := list "b" "c" }}{{ index $.Values.a $key }}{{ end }}"#,
    "{{ range $i, $v := concat (list .Values.c) (append list .Values.a) }}{{ $v.b }}{{ end }}",
    "{{ $last := dict }}{{ range until 2 }}{{ $last.b }}{{ $last = $.Values.a }}{{ end }}",
    r#"{{ index .Values "a" `b` }}"#,
    r#"{{ "b" | get .Values.a }}"#,
    r#"{{ index .Values.a (printf "%s" "b") }}"#,
    r#"{{ dig "a" "b" 1 .Values.AsMap }}"#,
    r#"{{ if hasKey .Values.a "b" }}{{ end }}"#,
    r#"{{ pluck "b" .Values.c .Values.a | first }}"#,
    r#"{{ pick .Values.a "b" | toYaml }}"#,
    "{{ (.Values.a | default dict).b }}",
    r#"{{ (ternary .Values.c (required "a!" .Values.a) true).b }}"#,
    r#"{{ if and .Values.a (not (empty .Values.a)) (kindIs "map" .Values.a) }}{{ .Values.a.b }}{{ end }}"#,
    "{{ (mergeOverwrite (deepCopy .Values.c) .Values.a).b }}",
    "{{ $m := dict }}{{ $_ := merge $m .Values.a }}{{ $m.b }}",
    r#"{{ define "t" }}{{ .Values.a.b }}{{ end }}{{ template "t" . }}"#,
    r#"{{ define "unused" }}{{ .Values.x }}{{ end }}{{ block "t" .Values.a }}{{ $.b }}{{ end }}"#,
    r#"{{ define "t" }}{{ get .root.Values.a .key }}{{ end }}{{ include "t" (dict "root" $ "key" "b") }}"#,
    r#"{{ define "t" }}{{ (index . 1).b }}{{ (first .).x }}{{ end }}{{ list .Values.c .Values.a | include "t" }}"#,
    r#"{{ define "t" }}{{ .Values.a.b }}{{ end }}{{ include "t" (merge (dict "k" 1) .) }}"#,
    r#"{{ define "t" }}{{ $_ := set . "v" .root.Values.a }}{{ end }}{{ $d := dict "root" . }}{{ include "t" $d }}{{ $d.v.b }}"#,
    r#"{{ define "t" }}{{ .v.b }}{{ end }}{{ $d := dict }}{{ include "t" $d }}{{ $_ := set $d "v" .Values.a }}{{ include "t" $d }}"#,
    r#"{{ define "t" }}{{ .Values.a.b }}{{ include "t" . }}{{ end }}{{ include "t" . }}"#,
    r#"{{ .Values.a.b }}{{ include (print $.Template.BasePath "/t.yaml") . | sha256sum }}"#,
    r#"{{ .Values.a.b }}{{ include "sub.name" .Subcharts.sub }}"#,
    "{{ .Files.Get .Values.a.b }}",
    r#"{{ tpl "{{ .Values.a.b }}" . }}"#,
];

#[test]
fn every_way_to_read_a_key_is_followed_and_reads_no_other() {
    for template in READERS {
        let reads = scan_one(template);
        let found = ["a.b", "a.x", "x"].map(|path| usage(&reads, path));
        assert_eq!(found, [Usage::Read, Usage::Unread, Usage::Unread], "{template}");
    }
}

#[rstest]
#[case::subtree("{{ toYaml .Values.a }}", "a.x[0].y", Usage::Read)]
#[case::subtree_in_a_dict(r#"{{ dict "k" .Values.a | toJson }}"#, "a.x", Usage::Read)]
#[case::field_of_entries("{{ range .Values.a }}{{ .b }}{{ end }}", "a[3].b", Usage::Read)]
#[case::other_field_of_entries(
    "{{ range $k, $v := .Values.a }}{{ $v.b }}{{ end }}",
    "a.any.x",
    Usage::Unread
)]
#[case::computed_key("{{ (index .Values.a .Release.Name).b }}", "a.any.b", Usage::Read)]
#[case::only_keys("{{ keys .Values.a }}", "a.any", Usage::Read)]
#[case::library_with_context(r#"{{ include "common.labels" . }}"#, "x", Usage::Unknown)]
#[case::library_with_context_in_a_dict(
    r#"{{ template "common" dict "context" $ }}"#,
    "x",
    Usage::Unknown
)]
#[case::library_with_a_subtree(r#"{{ include "common.image" .Values.a }}"#, "a.x", Usage::Unknown)]
#[case::beside_that_subtree(r#"{{ include "common.image" .Values.a }}"#, "x", Usage::Unread)]
#[case::computed_template("{{ include .Values.a . }}", "x", Usage::Unknown)]
#[case::checksum_of_everything("{{ toJson .Values | sha256sum }}", "x", Usage::Unknown)]
#[case::merged_into_values("{{ $_ := merge .Values.a .Values.c }}", "c.x", Usage::Unknown)]
#[case::method(r#"{{ .Values.PathValue "a.b" }}"#, "a.b", Usage::Unknown)]
#[case::assembled_template(
    r#"{{ tpl (printf "{{ .Values.%s }}" .Values.a) . }}"#,
    "x",
    Usage::Unknown
)]
#[case::malformed("{{ if .Values.a }}", "x", Usage::Unknown)]
#[case::walk_along_a_path(
    r#"{{ $at := .Values.a }}{{ range splitList "." "b.c.d.e" }}{{ $at = index $at . }}{{ end }}{{ if $at }}{{ end }}"#,
    "a.b.c.d.e",
    Usage::Unknown
)]
#[case::recursion(
    r#"{{ define "t" }}{{ .b }}{{ include "t" .next }}{{ end }}{{ include "t" .Values.a }}"#,
    "a.next.next.next.b",
    Usage::Unknown
)]
fn what_cannot_be_followed_is_never_called_unread(
    #[case] template: &str,
    #[case] path: &str,
    #[case] expected: Usage,
) {
    assert_eq!(usage(&scan_one(template), path), expected);
}

#[test]
fn a_snippet_reads_values_only_in_a_chart_that_calls_tpl() {
    let helpers = (
        "templates/_helpers.tpl",
        r#"{{ .Values.x }}{{ define "host" }}{{ .Values.host }}{{ end }}"#,
    );
    let snippets =
        ["{{ .Values.domain }}", r#"{{ include "host" . }}"#, "{{ template \"slack.title\" . }}"];
    let usages = |template| {
        let reads = scan([helpers, ("templates/t.yaml", template)], snippets);
        ["domain", "host", "x"].map(|path| usage(&reads, path))
    };
    assert_eq!(usages("{{ tpl .Values.url $ }}"), [Usage::Read, Usage::Read, Usage::Unread]);
    assert_eq!(usages("{{ .Values.url }}"), [Usage::Unread; 3]);
}

#[test]
fn what_one_file_sets_in_the_context_another_can_read() {
    let files = [
        ("templates/a", "{{ .shared.b }}"),
        ("templates/b", r#"{{ $_ := set $ "shared" .Values.a }}"#),
    ];
    assert_eq!(usage(&scan(files, []), "a.b"), Usage::Read);
}

#[test]
fn a_place_knows_its_names_and_whether_it_decides_a_condition() {
    let reads = scan_one("{{ if .Values.a.on }}{{ .Values.a.text }}{{ end }}");
    let a = reads.root().key("a");
    assert_eq!(a.names().collect::<Vec<_>>(), ["on", "text"]);
    assert!(a.key("on").is_tested() && !a.key("text").is_tested());
}

#[test]
fn a_default_in_a_helper_counts_even_if_the_notes_call_it_first() {
    let files = [
        ("templates/NOTES.txt", r#"{{ include "port" . }}"#),
        ("templates/_h", r#"{{ define "port" }}{{ .Values.port | default 80 }}{{ end }}"#),
        ("templates/service.yaml", r#"{{ include "port" . }}"#),
    ];
    let fallbacks =
        |files: &[_]| scan(files.iter().copied(), []).root().key("port").fallbacks().count();
    assert_eq!([fallbacks(&files[..2]), fallbacks(&files)], [0, 1]);
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[rstest]
#[case::blocks("{{ if 1 }}".repeat(50_000) + &"{{ end }}".repeat(50_000))]
#[case::parentheses(format!("{{{{ {}1{} }}}}", "(".repeat(50_000), ")".repeat(50_000)))]
#[case::fields(format!("{{{{ .Values{} }}}}", ".a".repeat(50_000)))]
#[case::chain_of_includes(
    numbered(5_000, |n| format!("{{{{ block \"t{n}\" 1 }}}}{{{{ end }}}}{{{{ define \"t{n}\" }}}}{{{{ (((include \"t{}\" .))) }}}}{{{{ end }}}}", n + 1))
        + r#"{{ include "t0" . }}"#
)]
#[case::doubling_includes(
    numbered(40, |n| format!("{{{{ define \"t{n}\" }}}}{}{{{{ end }}}}", format!("{{{{ include \"t{}\" dict }}}}", n + 1).repeat(2)))
        + r#"{{ include "t0" . }}"#
)]
#[case::doubling_loops(
    "{{ $v := 1 }}".to_owned() + &"{{ range 2 }}{{ $v = list $v }}".repeat(50) + &"{{ end }}".repeat(50)
)]
#[case::doubling_paths("{{ $v := .Values }}".to_owned() + &"{{ $v = or $v.a $v.b }}".repeat(50))]
fn a_template_past_the_limits_is_given_up_on_within_a_small_stack(#[case] template: String) {
    let scanner =
        thread::Builder::new().stack_size(1 << 20).spawn(move || scan_one(&template)).unwrap();
    assert_eq!(usage(&scanner.join().unwrap(), "x"), Usage::Unknown);
}

#[test]
fn a_long_chain_of_else_if_is_no_nesting() {
    let template = format!(
        "{{{{ if 1 }}}}{}{{{{ .Values.a }}}}{{{{ end }}}}",
        "{{ else if 1 }}".repeat(1_000)
    );
    assert_eq!(usage(&scan_one(&template), "x"), Usage::Unread);
}

/// Templates joined together, with words then dropped, repeated, swapped in from others, or cut
/// short.
fn mutated_template() -> impl Strategy<Value = String> {
    let words: Vec<_> = READERS.iter().flat_map(|template| template.split_inclusive(' ')).collect();
    let edit = (any::<Index>(), 0..4, select(words), "\\PC{0,3}");
    (prop::collection::vec(select(READERS), 1..6), prop::collection::vec(edit, 0..4)).prop_map(
        |(templates, edits)| {
            let mut words: Vec<_> =
                templates.concat().split_inclusive(' ').map(str::to_owned).collect();
            for (at, kind, word, noise) in edits {
                let target = at.get_mut(&mut words);
                *target = match kind {
                    0 => String::new(),
                    1 => target.repeat(3),
                    2 => word.to_owned(),
                    _ => target.chars().take(target.len() / 2).chain(noise.chars()).collect(),
                };
            }
            words.concat()
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_template_makes_the_scan_fail_or_hides_what_another_reads(template in mutated_template(), snippet in mutated_template()) {
        let files = [("templates/fuzzed", &*template), ("templates/plain", "{{ tpl .Values.kept.key . }}")];
        prop_assert_ne!(usage(&scan(files, [&*snippet]), "kept.key"), Usage::Unread);
    }

    #[test]
    fn a_read_is_found_at_any_depth_of_blocks_and_calls(
        reader in select(READERS),
        wrappers in prop::collection::vec(0..4, 0..8),
    ) {
        let mut files = vec![("templates/_0".to_owned(), reader.to_owned())];
        for (n, wrapper) in wrappers.iter().enumerate() {
            let text = match wrapper {
                0 => "{{ range until 2 }}{{ include NAME $ }}{{ end }}",
                1 => r#"{{ with dict "c" . }}{{ template NAME .c }}{{ end }}"#,
                2 => "{{ $c := 0 }}{{ range until 2 }}{{ include NAME $c }}{{ $c = $ }}{{ end }}",
                _ => "{{ deepCopy . | list | last | include NAME }}",
            };
            files.push((format!("templates/_{}", n + 1), text.replace("NAME", &format!("\"templates/_{n}\""))));
        }
        files.push(("templates/top".to_owned(), format!("{{{{ include \"templates/_{}\" . }}}}", wrappers.len())));
        let reads = scan(files.iter().map(|(name, text)| (&**name, &**text)), []);
        prop_assert_eq!(usage(&reads, "a.b"), Usage::Read);
    }
}
