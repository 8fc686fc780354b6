//! How lists of features combine.

use seldag_target::Settings;

use super::subtarget::Subtarget;

/// The ISA string for a processor and two lists of features, without versions.
fn extensions(cpu: &str, features: [&str; 2]) -> Result<String, String> {
    let mut settings = Settings::default();
    settings.cpu = cpu;
    settings.features = features;
    let text = Subtarget::new(false, &settings, &mut Vec::new())?.architecture();
    let names = text.split('_').skip(1).map(|entry| &entry[..entry.len() - 3]);
    Ok(names.filter(|name| !["zicsr", "zifencei"].contains(name)).collect::<Vec<_>>().join(" "))
}

#[test]
fn features_bring_and_take_what_depends_on_them() {
    for (cpu, features, expected) in [
        ("", ["+zfh", ""], "f zfh zfhmin"),
        ("", ["+zfh,+m", "-f"], "m"),
        ("", ["+b", "-zbs"], "zba zbb"),
        ("", ["+zba,+zbb,-b", ""], "zba zbb"),
        ("", ["+zmmul,-m", ""], "zmmul"),
        ("", ["+m,+zmmul,+c,+zca", "-m,-c"], ""),
        ("", ["+c,+m,-c", ""], "m"),
        ("", ["+zce,+f", ""], "f zca zcb zce zcf zcmp zcmt"),
        (
            "",
            ["+rva22u64", "-zbb,-d"],
            "m a f c zicbom zicbop zicboz zihintpause zfhmin zba zbs zkt",
        ),
        ("sifive-e31", ["+zca,-c", ""], "m a zca"),
        ("rp2350-hazard3", ["", ""], "m a c zcb zcmp zba zbb zbkb zbs"),
    ] {
        assert_eq!(extensions(cpu, features).unwrap(), expected, "{cpu} {features:?}");
    }
    assert!(extensions("", ["+c,+d,+zcmp", ""]).unwrap_err().contains("ZCD and ZCMP"));
}
