use std::fmt::Write;

use super::*;
use crate::config::{Oidc, RegistrySignIn, TokenSource};

const SCRAM: &str = "security.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-512\n";

fn parse(text: &str) -> Result<Vec<Setting>> {
    syntax::parse(text.as_bytes(), &Path::new("client.properties").into())
}

fn open(text: &str, given: &[(&str, &str)]) -> Result<Connection> {
    let mut settings = parse(text)?;
    settings.extend(given.iter().map(|&(name, value)| Setting::given(name, value)));
    connection(&settings)
}

fn password(text: &str, given: &[(&str, &str)]) -> String {
    open(&format!("{SCRAM}{text}"), given).unwrap().secrets["sasl.password"].expose().to_owned()
}

#[test]
fn each_kind_of_file_keeps_its_own_escapes() {
    let jaas = "sasl.jaas.config = M required \\\r\n  username='a' /* b */ \\\r\n  password=\"é\\\\\"; \\\\\\\\\\uD83D\\uDE00\"; ";
    assert_eq!(password(jaas, &[]), "é\"; \\😀");
    assert_eq!(password("sasl.password=a\\b#=\\ \nsasl.username=u", &[]), "a\\b#=\\");
    let unfilled = "sasl.jaas.config=M required username=u password=\"${PASSWORD}\";";
    assert_eq!(password(unfilled, &[("sasl.password", "${mine}")]), "${mine}");
}

#[test]
fn an_applications_file_gives_only_what_ottla_needs() {
    let file = "\u{feff}bootstrap.servers=a:1\ntopic=a, b\ngroup.id=g\nclient.id=app\nfetch.max.bytes=999999999\n\
                acks=0\nkey.serializer=x.Y\nmax.request.size=5000\nhunter2\napp.home=${HOME}";
    let connection = open(file, &[("linger.ms", "1"), ("enable.auto.commit", "true")]).unwrap();
    assert_eq!((connection.brokers.as_str(), connection.application.topics.len()), ("a:1", 2));
    assert_eq!(connection.properties.keys().collect::<Vec<_>>(), ["linger.ms", "message.max.bytes"]);
    let dropped: Vec<_> = connection.dropped.iter().map(|(name, _)| name.as_str()).collect();
    let expected =
        "acks app.home client.id enable.auto.commit fetch.max.bytes group.id line 9 key.serializer";
    assert_eq!(dropped.join(" "), expected);
    assert!(matches!(&connection.notices[..], [only] if only.starts_with("enable.auto.commit is ignored")));
}

#[test]
fn a_registry_gets_its_own_keys() {
    let file = "schema.registry.url=https://r.example/\nbasic.auth.credentials.source=USER_INFO\nbasic.auth.user.info=k:s/:1";
    let basic = |user: &str, password| {
        Some(RegistrySignIn::Basic { user: user.into(), password: Secret::new(password) })
    };
    let registry = open(file, &[]).unwrap().registry.unwrap();
    assert_eq!((registry.urls, registry.sign_in), (vec!["https://r.example".into()], basic("k", "s/:1")));
    let connection = open(file, &[("schema.registry.url", "http://me:a/b%40c@other:8081")]).unwrap();
    assert_eq!(connection.mask("bad a/b@c"), "bad ***");
    let registry = connection.registry.unwrap();
    assert_eq!((registry.urls, registry.sign_in), (vec!["http://other:8081".into()], basic("me", "a/b@c")));
    assert_eq!(open("schema.registry.url=https://{{ SR_ENDPOINT }}", &[]).unwrap().registry, None);
}

#[test]
fn token_files_name_their_source() {
    let token =
        |file: &str| open(&format!("security.protocol=SASL_SSL\n{file}"), &[]).unwrap().token.unwrap();
    let msk = "sasl.mechanism=AWS_MSK_IAM\nsasl.jaas.config=a.IAMLoginModule required awsProfileName=\"p\";\n\
               sasl.client.callback.handler.class=a.IAMClientCallbackHandler";
    assert_eq!(token(msk), TokenSource::MskIam { region: None, profile: Some("p".into()), role: None });
    let oidc = "sasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=https://id.example/t\n\
                sasl.jaas.config=M required clientId='i' clientSecret='s' extension_logicalCluster='c';";
    let TokenSource::Oidc(Oidc { client_id, client_secret, extensions, .. }) = token(oidc) else { panic!() };
    assert_eq!((client_id.as_str(), client_secret.expose()), ("i", "s"));
    assert_eq!(extensions, [("logicalCluster".into(), "c".into())]);
}

#[test]
fn a_fault_is_named_without_a_secret() {
    let scram = |rest| format!("{SCRAM}{rest}");
    for (file, cause) in [
        ("sasl.jaas.config=M required password=\"hunter2\";".into(), "connection is plaintext"),
        ("producer.security.protocol=SSL".into(), "connection is plaintext"),
        ("security.protocol=\"SSL\"".into(), "quotes count"),
        ("securty.protocol=SSL".into(), "did you mean security.protocol?"),
        ("spring.kafka.bootstrap-servers=a:1".into(), "only from bootstrap.servers"),
        ("bootstrap.servers=a:1\\\nsasl.password2=hunter2\nkey.serializer=a".into(), "not a list"),
        ("schema.registry.url=me:hunter2@host".into(), "https://HOST"),
        ("a=C:\\users\\hunter2".into(), "line 1: \\u"),
        (
            "security.protocol=SSL\nssl.truststore.location=a\\\nssl.truststore.password=hunter2".into(),
            "cannot read",
        ),
        ("security.protocol=SSL\nssl.keystore.type=PKCS11".into(), "JKS, PKCS12 and PEM"),
        (scram("ssl.enabled.protocols=TLS1.3"), "list TLSv1.3, TLSv1.2 or both"),
        (scram("ssl.trustmanager.algorithm=Spiffe"), "only as PKIX"),
        (
            scram("ssl.cipher.suites=TLS_AES_256_GCM_SHA384,TLS_RSA_WITH_AES_256_GCM_SHA384"),
            "from using TLS_AES_128",
        ),
        (
            scram("sasl.jaas.config=M required\npassword=\"hunter2\";"),
            "line 3: sasl.jaas.config: it does not end",
        ),
        (scram("sasl.jaas.config=M required password=\"hunter2;"), "not closed"),
        (scram("sasl.jaas.config=M required username='{{ KEY }}' password='hunter2';"), "placeholder"),
        (scram("sasl.login.callback.handler.class=my.Vault"), "Java class"),
    ] {
        let error = format!("{:#}", open(&file, &[]).unwrap_err());
        assert!(error.contains(cause) && !error.contains("hunter2"), "{file}: {error}");
    }
    assert!(open("", &[("lingr.ms", "1")]).unwrap_err().to_string().ends_with("did you mean linger.ms?"));
    assert!(open("security.protocol=PLAINTEXT\nsasl.password=a", &[]).unwrap().secrets.is_empty());
}

#[test]
fn any_password_survives_both_layers_of_quoting_and_any_damage_keeps_it_secret() {
    let mut random = fastrand::Rng::with_seed(6);
    let alphabet: Vec<char> = "ab \\\"';=:#!/*é😀\tu0".chars().collect();
    for _ in 0..500 {
        let tail: String =
            (0..random.usize(..12)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
        let secret = format!("Hunter2{tail}");
        let quoted = secret.replace('\\', "\\\\").replace('"', "\\\"");
        let mut file = String::from("sasl.jaas.config=");
        for character in format!("M required username=u password=\"{quoted}\";").chars() {
            if character == '\\' || random.u8(..8) == 0 {
                file.push_str(["", "\\\n  ", "\\\r\n\t"][random.usize(..3)]);
                for unit in character.encode_utf16(&mut [0; 2]) {
                    write!(file, "\\u{unit:04x}").unwrap();
                }
            } else {
                file.push(character);
            }
        }
        assert_eq!(password(&file, &[]), secret, "{file}");
        file.insert(
            file.floor_char_boundary(random.usize(..file.len())),
            ['\n', '"', '\\', ';'][random.usize(..4)],
        );
        let shown =
            format!("{:?}", open(&format!("{SCRAM}{file}"), &[]).map_err(|error| format!("{error:#}")));
        assert!(!shown.contains("Hunter2"), "{file}: {shown}");
    }
}
