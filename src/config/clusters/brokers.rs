//! Lists of brokers, as people write them.

use std::net::Ipv6Addr;

use anyhow::{Result, bail, ensure};

const DEFAULT_PORT: u16 = 9092;

/// Gives every broker of a list its port.
pub fn broker_list(list: &str) -> Result<String> {
    ensure!(!list.contains('@'), "a broker's address takes no user or password; give those with -X");
    let brokers = list.split([',', ' ', '\t', '\r', '\n']).filter(|broker| !broker.is_empty());
    let brokers = brokers.map(broker_address).collect::<Result<Vec<_>>>()?;
    ensure!(!brokers.is_empty(), "the list of brokers is empty; give HOST[:PORT]");
    Ok(brokers.join(","))
}

fn broker_address(broker: &str) -> Result<String> {
    if let Some((scheme, address)) = broker.split_once("://") {
        // Dropping any other prefix would send in the clear what the user meant to protect.
        ensure!(
            scheme.eq_ignore_ascii_case("plaintext"),
            "write a broker as HOST[:PORT], without {scheme}://; -X security.protocol chooses TLS and SASL"
        );
        return broker_address(address);
    }
    if let Ok(address) = broker.trim_matches(['[', ']']).parse::<Ipv6Addr>() {
        return Ok(format!("[{address}]:{DEFAULT_PORT}"));
    }
    match broker.rsplit_once(':') {
        None if !broker.is_empty() => Ok(format!("{broker}:{DEFAULT_PORT}")),
        Some((host, port)) if !host.is_empty() && matches!(port.parse::<u16>(), Ok(1..)) => Ok(broker.into()),
        _ => bail!("\"{broker}\" is not HOST[:PORT], with a port from 1 to 65535"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brokers_get_the_default_port() {
        let list = "a, b:1,::1,[::2],[::3]:4,PLAINTEXT://c,\r\n";
        assert_eq!(broker_list(list).unwrap(), "a:9092,b:1,[::1]:9092,[::2]:9092,[::3]:4,c:9092");
    }

    #[test]
    fn bad_brokers_are_refused() {
        for list in ["", " ,", "a:", ":1", "a:0", "a:65536", "a:b", "SASL_SSL://a:1", "me:secret@a"] {
            assert!(!broker_list(list).unwrap_err().to_string().contains("secret"));
        }
    }
}
