//! Functions on address ranges in CIDR notation.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use dashu_int::IBig;

use super::Implementation::Whole;
use super::arguments::{built, wrong};
use super::{Arguments, BuiltIn, Outcome, function};
use crate::value::Value;
use crate::value::error::ValueError;

pub(super) const FUNCTIONS: &[BuiltIn] = &[
    function(
        "cidrhost",
        &["prefix: string", "host: number"],
        "The address of a host in a range; a negative number counts from the end.",
        Whole(host),
    ),
    function("cidrnetmask", &["prefix: string"], "The mask of an IPv4 range, such as `255.255.0.0`.", Whole(mask)),
    function(
        "cidrsubnet",
        &["prefix: string", "bits: number", "network: number"],
        "One of the ranges that a prefix longer by some bits gives.",
        Whole(subnet),
    ),
    function(
        "cidrsubnets",
        &["prefix: string", "bits: number..."],
        "Ranges that follow one another, each with a prefix longer by its bits.",
        Whole(subnets),
    ),
];

struct Network {
    first: u128,
    /// The bits of an address, and how many of them are left for hosts.
    width: usize,
    free: usize,
}

impl Network {
    fn parse(text: &str) -> Option<Network> {
        let (address, length) = text.split_once('/').filter(|(_, length)| !length.starts_with('+'))?;
        let (bits, width): (u128, usize) = match address.parse().ok()? {
            IpAddr::V4(address) => (address.to_bits().into(), 32),
            IpAddr::V6(address) => (address.to_bits(), 128),
        };
        let free = width.checked_sub(length.parse().ok()?)?;
        Some(Network { first: bits & u128::MAX.unbounded_shl(free as u32), width, free })
    }

    fn argument(arguments: &Arguments<'_>) -> Result<Network, ValueError> {
        arguments.read(0, |value| {
            Network::parse(&value.to_text()?).ok_or_else(|| value.unfit("a range such as \"10.0.0.0/16\""))
        })
    }

    /// The address at an offset from the first, if the range holds it.
    fn address(&self, offset: IBig) -> Option<IpAddr> {
        let bits =
            self.first | u128::try_from(offset).ok().filter(|offset| offset.unbounded_shr(self.free as u32) == 0)?;
        Some(if self.width == 32 { Ipv4Addr::from_bits(bits as u32).into() } else { Ipv6Addr::from_bits(bits).into() })
    }
}

fn whole(arguments: &mut Arguments<'_>, index: usize) -> Result<IBig, ValueError> {
    arguments.integer(index)?;
    Ok(arguments.number(index)?.ratio().trunc())
}

fn host(arguments: &mut Arguments<'_>) -> Outcome {
    let (network, number) = (Network::argument(arguments)?, whole(arguments, 1)?);
    let offset = if number < IBig::ZERO { number + (IBig::ONE << network.free) } else { number };
    built(network.address(offset).ok_or_else(|| wrong(1, "the range has no such host"))?.to_string())
}

fn subnet(arguments: &mut Arguments<'_>) -> Outcome {
    let network = Network::argument(arguments)?;
    let free = network
        .free
        .checked_sub(arguments.count(1)?)
        .ok_or_else(|| wrong(1, "the prefix would be longer than an address"))?;
    let first = network
        .address(whole(arguments, 2)? << free)
        .ok_or_else(|| wrong(2, "that many bits do not give such a network"))?;
    built(format!("{first}/{}", network.width - free))
}

fn mask(arguments: &mut Arguments<'_>) -> Outcome {
    let network = Network::argument(arguments)?;
    if network.width != 32 {
        return Err(wrong(0, "only an IPv4 range has a mask"));
    }
    built(Ipv4Addr::from_bits(u32::MAX.unbounded_shl(network.free as u32)).to_string())
}

fn subnets(arguments: &mut Arguments<'_>) -> Outcome {
    let network = Network::argument(arguments)?;
    let mut taken = IBig::ZERO;
    let mut ranges = Vec::new();
    for index in 1..arguments.values.len() {
        let free = match arguments.count(index)? {
            0 => return Err(wrong(index, "the prefix must grow by at least one bit")),
            bits if bits > network.free => return Err(wrong(index, "the prefix would be longer than an address")),
            bits => network.free - bits,
        };
        // A range starts at a multiple of its size.
        let size = IBig::ONE << free;
        let offset = (taken + &size - IBig::ONE) >> free << free;
        taken = &offset + size;
        let first = network.address(offset).ok_or_else(|| wrong(index, "the range has no room left for this one"))?;
        ranges.push(built(format!("{first}/{}", network.width - free))?);
    }
    Ok(Value::list(ranges))
}
