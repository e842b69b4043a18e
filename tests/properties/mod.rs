//! Files of client settings, against Java's reader and the broker's secure listeners.

mod versions;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use ottla::config::{Connection, properties};
use ottla::engine::Engine;
use ottla::kafka::Cancel;

use crate::support::{Listener, Secure, kafka_script, stdout_of};

#[test]
#[ignore = "needs Kafka"]
fn awkward_files_read_as_in_java() {
    const PIECES: [&str; 22] = [
        "a",
        "b.c",
        "é",
        "😀",
        " ",
        "\t",
        "\x0c",
        "=",
        ":",
        "#",
        "!",
        "\n",
        "\r\n",
        "\r",
        "\\\n",
        "\\\r\n",
        "\\\\",
        "\\ ",
        "\\=",
        "\\t",
        "\\u00e9",
        "\\ud83d\\ude00",
    ];
    let folder = tempfile::tempdir().unwrap();
    let mut random = fastrand::Rng::with_seed(6);
    let files: Vec<_> = (0..500).map(|number| folder.path().join(number.to_string())).collect();
    for file in &files {
        let text: String = (0..30).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        fs::write(file, format!("acks=1\n{text}z")).unwrap();
    }
    let java = stdout_of(kafka_script().args(["java", "Load"]).args(&files));
    assert_eq!(java.lines().count(), files.len());
    let hex = |text: &str| text.bytes().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().concat();
    for (file, expected) in files.iter().zip(java.lines()) {
        let settings = properties::read(file).unwrap();
        let last: BTreeMap<_, _> =
            settings.iter().map(|it| (hex(&it.name), hex(it.value.expose()))).collect();
        let mut pairs: Vec<_> = last.iter().map(|(name, value)| format!("{name}={value}")).collect();
        pairs.sort();
        assert_eq!(pairs.join(" "), expected, "{:?}", fs::read_to_string(file).unwrap());
    }
}

fn open(folder: &Path, text: &str) -> anyhow::Result<Connection> {
    let file = folder.join("client.properties");
    fs::write(&file, text).unwrap();
    properties::connection(&properties::read(&file)?)
}

#[test]
#[ignore = "needs Kafka"]
fn every_kind_of_store_connects() {
    let (secure, folder) = (Secure::shared(), tempfile::tempdir().unwrap());
    let folder = folder.path();
    for name in "ca.pem trust.jks trust.p12 client.jks client.p12 client.pem client.key client-encrypted.key"
        .split(' ')
    {
        fs::copy(secure.store(name), folder.join(name)).unwrap();
    }
    for line in [
        "openssl pkcs12 -export -legacy -in client.pem -inkey client.key -passout pass:changeit -out old.jks",
        "keytool -importkeystore -srckeystore client.p12 -srcstorepass changeit -destkeystore two.jks \
         -deststoretype JKS -deststorepass changeit -destkeypass another -noprompt",
    ] {
        let (program, arguments) = line.split_once(' ').unwrap();
        stdout_of(Command::new(program).args(arguments.split(' ')).current_dir(folder));
    }
    let inline = |name| fs::read_to_string(folder.join(name)).unwrap().trim().replace('\n', " \\\r\n  ");
    let topic = secure.kafka.topic(1);
    secure.kafka.allow("*", &["READ"], "TOPIC", &topic);
    let mutual =
        format!("bootstrap.servers={}\nsecurity.protocol=SSL\n", secure.address(Listener::MutualTls));
    let store = |name| {
        format!(
            "{mutual}ssl.truststore.location=trust.jks\nssl.keystore.location={name}\nssl.keystore.password=changeit \n"
        )
    };
    for text in [
        store("client.jks"),
        store("old.jks"),
        store("two.jks") + "ssl.key.password=another",
        store("client.p12") + "ssl.truststore.location=trust.p12\nssl.truststore.password=changeit",
        format!(
            "{mutual}ssl.ca.location=ca.pem\nssl.certificate.location=client.pem\nssl.key.location=client-encrypted.key\nssl.key.password=changeit"
        ),
        format!(
            "{mutual}ssl.truststore.certificates={}\nssl.keystore.certificate.chain={}\nssl.keystore.key={}",
            inline("ca.pem"),
            inline("client.pem"),
            inline("client.key")
        ),
        format!(
            "bootstrap.servers={}\nsecurity.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-512\n\
             ssl.truststore.location=trust.jks\nssl.enabled.protocols=TLSv1.3\n\
             ssl.cipher.suites=TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384\n\
             sasl.jaas.config=ScramLoginModule required \\\n username=\"admin\" \\\n password=\"admin-secret\";",
            secure.address(Listener::SaslTls)
        ),
    ] {
        let engine = Engine::new(open(folder, &text).unwrap()).unwrap();
        assert_eq!(engine.topic(&topic, &Cancel::default()).expect(&text).partitions.len(), 1);
    }

    let whole = fs::read(folder.join("client.jks")).unwrap();
    fs::write(folder.join("cut.jks"), &whole[..whole.len() / 2]).unwrap();
    for (text, cause) in [
        (store("client.jks") + "ssl.keystore.password=hunter2", "password is wrong"),
        (store("client.p12") + "ssl.keystore.password=hunter2", "password is wrong"),
        (store("client.jks") + "ssl.key.password=hunter2", "ssl.key.password"),
        (store("client.jks") + "ssl.truststore.location=trust.p12", "without its password"),
        (store("cut.jks"), "damaged"),
        (store("client.properties"), "not JKS, PKCS#12 or PEM"),
        (
            format!("{mutual}ssl.key.location=client.key\nssl.certificate.location=ca.pem"),
            "no certificate belongs",
        ),
    ] {
        let error = open(folder, &text).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("hunter2"), "{text}: {error}");
    }
}
