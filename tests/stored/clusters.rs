//! `config.toml`, and the rules that choose a cluster. Nothing here connects to anything.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use ottla::config::clusters::{self, Choice, Chosen, Colour, Config, Saved, Setting};
use ottla::config::store::Store;
use tempfile::TempDir;

use super::V1;

const SAMPLE: &str = include_str!("../../assets/config.toml");

const TWO: &str = r#"
default = "prod"
[clusters.prod]
brokers = "prod"
read-only = true
registry = "http://registry.prod"
settings.security.protocol = "SASL_PLAINTEXT"
settings.sasl.mechanism = "PLAIN"
settings.sasl.username = "me"
settings.sasl.password = { command = "echo hunter2" }
settings.basic.auth.credentials.source = "USER_INFO"
settings.basic.auth.user.info = "me:swordfish"
[clusters.test]
brokers = ["a", "b:1"]
[clusters.broken]
brokers = "c"
settings."sasl.password" = { command = "touch ran; echo hunter2; echo hunter2 >&2; exit 3" }
"#;

fn with(text: &str) -> (TempDir, Store) {
    let home = TempDir::new().unwrap();
    fs::write(home.path().join("config.toml"), text).unwrap();
    let store = Store::at(home.path(), home.path());
    (home, store)
}

fn text(home: &TempDir) -> String {
    fs::read_to_string(home.path().join("config.toml")).unwrap()
}

fn at(brokers: &str) -> Saved {
    Saved { brokers: Some(brokers.into()), ..Saved::default() }
}

fn choose(store: &Store, choice: &Choice, variables: &[(&str, &str)]) -> Result<Chosen, String> {
    let variable =
        |name: &str| variables.iter().find(|(set, _)| *set == name).map(|(_, value)| (*value).into());
    choice.resolve(store, variable).map_err(|error| format!("{error:#}"))
}

#[test]
fn version_1_opens_whole_and_is_written_the_same() {
    let config = Config::load(&Store::at(V1, V1)).unwrap();
    let settings = [
        ("sasl.username", Setting::Text("reader".into())),
        ("sasl.password", Setting::Env("PASSWORD".into())),
        ("ssl.key.password", Setting::File("/run/secrets/key".into())),
        ("basic.auth.user.info", Setting::Command("pass show registry".into())),
    ];
    let prod = Saved {
        properties: Some("/etc/kafka/client.properties".into()),
        registry: Some("https://registry:8081".into()),
        colour: Some(Colour::Red),
        read_only: true,
        watched_groups: vec!["billing".into(), "Zürich".into()],
        settings: settings.map(|(name, setting)| (name.into(), setting)).into(),
        ..at("kafka1:9093,kafka2:9093")
    };
    assert!(config.clusters["prod"] == prod && config.default.unwrap() == "prod");
    let (home, store) = with("");
    clusters::add(&store, "prod", &prod, true).unwrap();
    assert_eq!(text(&home), include_str!("v1/config.toml"));
}

#[test]
fn edits_keep_the_sample_as_it_was_laid_out() {
    for sample in [SAMPLE.to_owned(), SAMPLE.replace('\n', "\r\n")] {
        let (home, store) = with(&sample);
        assert!(Config::load(&store).unwrap().clusters["prod"].read_only);
        clusters::add(&store, "new.one", &at("n"), true).unwrap();
        assert_eq!(
            text(&home).strip_prefix(&sample).unwrap().replace('\r', ""),
            "\n[clusters.\"new.one\"]\nbrokers = \"n\"\n"
        );
        clusters::make_default(&store, "prod").unwrap();
        clusters::remove(&store, "new.one").unwrap();
        assert_eq!(text(&home), sample.replace("default = \"local\"", "default = \"prod\""));
    }
}

#[test]
fn removing_the_default_keeps_the_comments_about_other_things() {
    let (home, store) = with(
        "# Mine\ndefault = \"a\"\nversion = 1\n\n# All\n\n# Of a\n[clusters.a]\nbrokers = \"a\"\n\n# Of b\n[clusters.b]\nbrokers = \"b\"\n",
    );
    clusters::remove(&store, "a").unwrap();
    assert_eq!(text(&home), "version = 1\n# Mine\n\n# All\n\n# Of b\n[clusters.b]\nbrokers = \"b\"\n");
}

#[test]
fn a_link_stays_a_link_to_a_private_file() {
    let (dotfiles, _) = with("\u{feff}clusters = { a = { brokers = \"a\" } }");
    let home = TempDir::new().unwrap();
    let (link, store) = (home.path().join("config.toml"), Store::at(home.path(), home.path()));
    symlink(dotfiles.path().join("config.toml"), &link).unwrap();
    clusters::add(&store, "b", &at("b"), false).unwrap();
    assert!(link.is_symlink() && Config::load(&store).unwrap().clusters.len() == 2);
    assert_eq!(fs::metadata(link).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_slip_is_named_with_its_line_and_no_secret_and_the_file_is_left_alone() {
    let slips = [
        ("readonly = true", "line 3: unknown key readonly; did you mean read-only?"),
        ("READ_ONLY = true", "did you mean read-only?"),
        ("read-only = \"hunter2\"", "line 3: read-only takes true or false"),
        ("[clusters.a.settings]\nread_only = true", "line 4: read-only belongs above"),
        ("[clusters.A]\nread-only = true", "line 3: the cluster A needs brokers"),
        ("[cluster.b]", "did you mean clusters?"),
        ("hunter2 = 1", "line 3: unknown key; those known"),
        ("colour = \"hunter2\"", "line 3: the colours are"),
        ("settings.sasl.password = hunter2", "line 3: not TOML"),
        ("settings.sasl.password = \"hunter2", "line 3: not TOML"),
        ("settings.sasl.password = [\"hunter2\"]", "line 3: put this"),
        ("settings.sasl.password = { comand = \"hunter2\" }", "did you mean command?"),
    ];
    let files = slips.map(|(slip, says)| (format!("[clusters.a]\nbrokers = \"a\"\n{slip}\n"), says));
    let others = [("read-only = true", "belongs under"), ("theme = 1\nversion = 2", "line 2: a newer Ottla")];
    for (file, says) in files.into_iter().chain(others.map(|(file, says)| (file.into(), says))) {
        let (home, store) = with(&file);
        let error = format!("{:#}", clusters::add(&store, "b", &at("b"), false).unwrap_err());
        assert!(error.contains(says) && !error.contains("hunter2"), "{error}");
        assert_eq!(text(&home), file);
    }
}

#[test]
fn flags_beat_the_environment_which_beats_the_default() {
    let (home, store) = with(TWO);
    let file = home.path().join("client.properties");
    fs::write(&file, "bootstrap.servers=filed\nlinger.ms=1\n").unwrap();
    let by_b = Choice { brokers: Some("flag".into()), ..Choice::default() };
    let by_x = Choice { settings: vec![("bootstrap.servers".into(), "flag".into())], ..Choice::default() };
    let by_f = Choice {
        properties: Some(file.clone()),
        settings: vec![("linger.ms".into(), "2".into())],
        ..Choice::default()
    };
    let by_b_f = Choice { properties: Some(file.clone()), brokers: Some("flag".into()), ..Choice::default() };
    let by_c = Choice { cluster: Some("test".into()), ..Choice::default() };
    let (none, both) = (Choice::default(), [("OTTLA_CLUSTER", "prod"), ("OTTLA_BROKERS", "env")]);
    let cases: [(_, &[_], _); 7] = [
        (&by_b, &both, "flag:9092"),
        (&by_x, &both, "flag:9092"),
        (&by_f, &both, "filed:9092"),
        (&by_b_f, &both, "flag:9092"),
        (&by_c, &both, "a:9092,b:1"),
        (&none, &both[1..], "env:9092"),
        (&none, &[("OTTLA_CLUSTER", "test")], "a:9092,b:1"),
    ];
    for (choice, variables, brokers) in cases {
        let Chosen { connection, is_guess, .. } = choose(&store, choice, variables).unwrap();
        assert_eq!(connection.brokers, brokers);
        assert!(connection.secrets.is_empty() && connection.registry.is_none() && !is_guess);
    }
    let settings = choose(&store, &by_f, &[]).unwrap().connection.properties;
    assert!(settings.values().any(|value| value == "2") && !settings.values().any(|value| value == "1"));
    let prod = choose(&store, &none, &[]).unwrap().connection;
    assert!(
        prod.read_only && prod.brokers == "prod:9092" && prod.secrets["sasl.password"].expose() == "hunter2"
    );
    assert!(choose(&store, &none, &both).err().unwrap().contains("both set"));
    for choice in [by_b, by_x, by_f] {
        let choice = Choice { cluster: Some("prod".into()), ..choice };
        assert!(choose(&store, &choice, &[]).err().unwrap().contains("keep one"));
    }
    assert!(!home.path().join("ran").exists(), "only the cluster in use has its command run");
}

#[test]
fn with_nothing_named_the_default_address_is_a_guess() {
    let chosen = choose(&with("").1, &Choice::default(), &[]).unwrap();
    assert!(chosen.is_guess && chosen.connection.brokers == "localhost:9092");
    let gone = choose(&with("default = \"gone\"").1, &Choice::default(), &[]);
    assert!(gone.err().unwrap().contains("no cluster is saved as \"gone\""));
}

#[test]
fn another_registry_does_not_get_the_saved_credentials() {
    let signs_in = |url: &str| {
        let choice = Choice { registry: Some(url.into()), ..Choice::default() };
        choose(&with(TWO).1, &choice, &[]).unwrap().connection.registry.unwrap().sign_in.is_some()
    };
    assert!(signs_in("http://registry.prod/") && !signs_in("http://other"));
}

#[test]
fn a_second_cluster_is_found_by_name() {
    let (_home, store) = with(TWO);
    let config = Config::load(&store).unwrap();
    assert_eq!(config.connection("test").unwrap().brokers, "a:9092,b:1");
    let error = |name| format!("{:#}", config.connection(name).unwrap_err());
    assert!(error("prdo").ends_with("did you mean prod?"));
    assert!(
        error("broken").contains("sasl.password: its command failed") && !error("broken").contains("hunter2")
    );
}
