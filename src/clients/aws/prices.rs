//! AWS's price list, and its spot prices.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use aws_sdk_ec2::types::InstanceType;
use aws_sdk_pricing::config::{Builder, Region};
use aws_sdk_pricing::types::{Filter, FilterType};
use serde_json::Value as Json;

use super::{Aws, AwsError, During};

/// The region whose endpoint lists the prices of `region`. Only two partitions have one.
pub fn home(region: &str) -> Option<&'static str> {
    match eksmith_constructs::names::partition(region) {
        "aws-cn" => Some("cn-northwest-1"),
        "aws" if region.starts_with("eu-") => Some("eu-central-1"),
        "aws" if region.starts_with("ap-") => Some("ap-south-1"),
        "aws" => Some("us-east-1"),
        _ => None,
    }
}

pub(super) fn redirect(builder: Builder, region: &str) -> anyhow::Result<Builder> {
    Ok(builder.region(Region::new(home(region).unwrap_or(region).to_owned())))
}

/// One entry of the price list, with its price on demand.
pub struct Product {
    attributes: Json,
    pub price: f64,
    pub currency: String,
    /// What the price is for, such as `Hrs` or `GB-Mo`.
    pub unit: String,
}

impl Product {
    pub fn attribute(&self, name: &str) -> &str {
        self.attributes[name].as_str().unwrap_or_default()
    }

    /// A product that is sold only in other ways, such as in capacity blocks, is listed at zero.
    fn parse(entry: &str) -> Option<Self> {
        let entry: Json = serde_json::from_str(entry).ok()?;
        let terms = entry["terms"]["OnDemand"].as_object()?.values();
        let tiers = terms.filter_map(|term| term["priceDimensions"].as_object()).flatten();
        let priced = tiers.filter_map(|(_, tier)| {
            let (currency, price) = tier["pricePerUnit"].as_object()?.iter().next()?;
            let price = price.as_str()?.parse().ok().filter(|price| *price > 0.0)?;
            let start = tier["beginRange"].as_str().and_then(|it| it.parse::<u64>().ok());
            Some((start, price, currency, tier["unit"].as_str()?))
        });
        let (_, price, currency, unit) = priced.min_by_key(|tier| tier.0)?;
        let attributes = entry["product"]["attributes"].clone();
        Some(Self { attributes, price, currency: currency.clone(), unit: unit.to_owned() })
    }
}

/// The products of a service in the session's region that pass each filter.
pub async fn products(
    aws: &Aws,
    service: &str,
    filters: &[(&str, FilterType, &str)],
) -> Result<Vec<Product>, AwsError> {
    let region = ("regionCode", FilterType::TermMatch, aws.region());
    let filters = filters.iter().chain([&region]).map(|(field, kind, value)| {
        let filter = Filter::builder().field(*field).r#type(kind.clone()).value(*value);
        filter.build().expect("it has every field")
    });
    let call = aws.pricing.get_products().service_code(service).max_results(100);
    let listing = call.set_filters(Some(filters.collect())).into_paginator().items().send();
    let entries = listing.try_collect().await.during("pricing:GetProducts")?;
    Ok(entries.iter().filter_map(|entry| Product::parse(entry)).collect())
}

/// Today's spot price of each of `types`, or of every type: the mean over the region's `zones`.
pub async fn spot(
    aws: &Aws,
    types: Option<&BTreeSet<&str>>,
    is_windows: bool,
    zones: &BTreeMap<String, String>,
) -> Result<BTreeMap<String, f64>, AwsError> {
    let types = types.map(|types| types.iter().map(|name| InstanceType::from(*name)).collect());
    let call = (aws.ec2.describe_spot_price_history())
        .set_instance_types(types)
        .product_descriptions(if is_windows { "Windows" } else { "Linux/UNIX" })
        .start_time(SystemTime::now().into());
    let listed = call.into_paginator().items().send().try_collect().await;
    let mut listed = listed.during("ec2:DescribeSpotPriceHistory")?;
    listed.sort_by_key(|it| it.timestamp);
    let mut latest = BTreeMap::<String, BTreeMap<String, f64>>::new();
    for entry in listed {
        let price = entry.spot_price().and_then(|price| price.parse().ok());
        if let (Some(name), Some(zone), Some(price)) =
            (entry.instance_type, entry.availability_zone, price)
            && (zones.is_empty() || zones.contains_key(&zone))
        {
            latest.entry(name.to_string()).or_default().insert(zone, price);
        }
    }
    let mean = |prices: BTreeMap<_, f64>| prices.values().sum::<f64>() / prices.len() as f64;
    // EC2 gives six decimals.
    Ok(latest.into_iter().map(|(name, it)| (name, (mean(it) * 1e6).round() / 1e6)).collect())
}
