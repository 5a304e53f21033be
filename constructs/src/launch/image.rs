//! Machine images, and the SSM parameters that name them.

use crate::Path;
use crate::catalogue::Accelerator;
use crate::lock::ImageFact;
use crate::scope::Facts;
use crate::settings::{choices, settings};
use crate::value::{Expr, ImageId, Parameter};

settings! {
    /// A machine image. The lock pins it, so that a new one reaches nodes only by `lock --update`.
    optional struct Image {
        /// The operating system, which decides the form of the user data. It is required beside
        /// `id`, `ids` or `ssmParameter`. Left out, Bottlerocket.
        family: Option<Family>,
        /// The build of that family. Left out, it follows the instance types.
        variant: Option<Variant>,
        /// A release, such as `1.64.0` or `v20260714`. Left out, the latest when it is locked.
        version: Option<String>,
        /// An image's id, instead of a variant and a version. Left out, AWS's image is used.
        id: Option<String>,
        /// Several ids, of which a pool's nodes each take the one for their architecture.
        ids: Vec<String>,
        /// An SSM parameter of your own that holds an image's id. Left out, AWS's is used.
        ssm_parameter: Option<String>,
    }
}

choices! {
    /// An image's operating system.
    enum Family {
        /// Bottlerocket, which takes TOML settings.
        Bottlerocket = "bottlerocket",
        /// Amazon Linux 2023, which takes a nodeadm configuration.
        Al2023 = "al2023" | "AmazonLinux2023",
        /// Amazon Linux 2, which has no images after Kubernetes 1.32.
        Al2 = "al2" | "AmazonLinux2",
        /// Windows Server 2019.
        Windows2019 = "windows2019",
        /// Windows Server 2022.
        Windows2022 = "windows2022",
        /// Windows Server 2025.
        Windows2025 = "windows2025",
        /// Any other, which your own `userData` joins to the cluster.
        Custom = "custom",
    }
}

choices! {
    /// A build of an image family.
    enum Variant {
        /// With no accelerator's driver.
        Standard = "standard",
        /// With NVIDIA's drivers.
        Nvidia = "nvidia",
        /// With the drivers for Inferentia and Trainium.
        Neuron = "neuron",
        /// Bottlerocket with FIPS 140-3 cryptography.
        Fips = "fips",
        /// That, with NVIDIA's drivers.
        NvidiaFips = "nvidia-fips",
        /// Windows Server Core.
        Core = "core",
        /// Windows Server with its desktop.
        Full = "full",
    }
}

choices! {
    /// A processor architecture.
    enum Arch {
        /// Intel and AMD.
        Amd64 = "amd64" | "x86_64",
        /// Graviton.
        Arm64 = "arm64" | "aarch64",
    }
}

impl Image {
    /// The latest Bottlerocket.
    pub fn bottlerocket() -> Self {
        Self::new().family(Family::Bottlerocket)
    }

    /// The latest Amazon Linux 2023.
    pub fn al2023() -> Self {
        Self::new().family(Family::Al2023)
    }

    /// The ids or the parameter that the user named.
    pub(crate) fn own_sources(&self) -> impl Iterator<Item = &String> {
        self.id.iter().chain(&self.ids).chain(&self.ssm_parameter)
    }

    /// The release that the user pinned, with no `v`.
    pub(crate) fn release(&self) -> Option<&str> {
        let pinned =
            self.version.as_deref().filter(|version| !version.eq_ignore_ascii_case("latest"));
        pinned.map(|version| version.trim_start_matches('v'))
    }
}

impl From<Family> for Image {
    fn from(family: Family) -> Self {
        Self::new().family(family)
    }
}

impl Family {
    pub(crate) fn is_windows(self) -> bool {
        self.as_str().starts_with("windows")
    }

    fn windows_year(self) -> &'static str {
        self.as_str().trim_start_matches("windows")
    }

    /// The variant that suits an accelerator.
    pub(crate) fn variant_for(self, accelerator: Option<Accelerator>) -> Variant {
        match accelerator {
            _ if self.is_windows() => Variant::Core,
            Some(Accelerator::Nvidia) => Variant::Nvidia,
            // Plain Bottlerocket carries the Neuron driver.
            Some(Accelerator::Neuron) if self != Self::Bottlerocket => Variant::Neuron,
            _ => Variant::Standard,
        }
    }
}

impl Arch {
    /// As EC2 and SSM spell it.
    pub(crate) fn in_ec2(self) -> &'static str {
        match self {
            Self::Amd64 => "x86_64",
            Self::Arm64 => "arm64",
        }
    }
}

/// One image, as far as it is known.
#[derive(Clone, Debug)]
pub(crate) struct ImagePlan {
    pub family: Family,
    pub variant: Variant,
    pub arch: Arch,
    /// Its id, or the SSM parameter that holds its id.
    pub source: String,
    /// Whether the user named the source.
    pub is_own: bool,
    pub fact: Option<ImageFact>,
}

impl ImagePlan {
    /// One of AWS's images, not yet looked up.
    pub fn published(
        image: &Image,
        family: Family,
        variant: Variant,
        arch: Arch,
        kubernetes: &str,
    ) -> Self {
        let source = format!(
            "/aws/service/{}/image_id",
            parameter(family, variant, arch, kubernetes, image.release())
        );
        Self { family, variant, arch, source, is_own: false, fact: None }
    }

    pub fn look_up(self, asker: &Path, facts: &mut Facts<'_>) -> Self {
        Self { fact: facts.image(&asker.join("launchTemplate.image"), &self.source), ..self }
    }

    pub fn known_id(&self) -> Option<&str> {
        let given = self.source.starts_with("ami-").then_some(self.source.as_str());
        self.fact.as_ref().map(|fact| fact.id.as_str()).or(given)
    }

    /// Its id, which CloudFormation looks up if the lock lacks it.
    pub fn id(&self) -> ImageId {
        self.known_id().map_or_else(
            || ImageId::new(Expr::Parameter(Parameter::Image(self.source.clone()))),
            ImageId::from,
        )
    }

    /// The release that the locked image's name shows, such as `v1.64.0` or `v20260714`.
    pub fn release(&self) -> Option<&str> {
        let is_release = |word: &&str| {
            word.strip_prefix('v').is_some_and(|rest| {
                !rest.is_empty() && rest.chars().all(|c| c.is_ascii_digit() || c == '.')
            })
        };
        self.fact.as_ref()?.name.split('-').find(is_release)
    }

    /// What a managed group calls it.
    pub fn ami_type(&self) -> Option<String> {
        let arch = if self.arch == Arch::Arm64 { "ARM_64" } else { "x86_64" };
        let variant = self.variant.as_str().to_uppercase().replace('-', "_");
        Some(match (self.family, self.variant) {
            (Family::Custom, _) => return None,
            (Family::Bottlerocket, Variant::Standard | Variant::Neuron) => {
                format!("BOTTLEROCKET_{arch}")
            }
            (Family::Bottlerocket, _) => format!("BOTTLEROCKET_{arch}_{variant}"),
            (Family::Al2023, _) => format!("AL2023_{arch}_{variant}"),
            (Family::Al2, Variant::Standard) => format!("AL2_{arch}"),
            (Family::Al2, _) => format!("AL2_{arch}_GPU"),
            (windows, _) => format!("WINDOWS_{variant}_{}_{arch}", windows.windows_year()),
        })
    }
}

/// The middle of a public SSM parameter's name.
fn parameter(
    family: Family,
    variant: Variant,
    arch: Arch,
    kubernetes: &str,
    release: Option<&str>,
) -> String {
    let cpu = arch.in_ec2();
    let named = |prefix: String| {
        release.map_or_else(
            || "recommended".to_owned(),
            |release| format!("{prefix}-{kubernetes}-v{release}"),
        )
    };
    match family {
        Family::Bottlerocket | Family::Custom => {
            let flavor = match variant {
                Variant::Standard | Variant::Neuron => String::new(),
                other => format!("-{other}"),
            };
            format!(
                "bottlerocket/aws-k8s-{kubernetes}{flavor}/{cpu}/{}",
                release.unwrap_or("latest")
            )
        }
        Family::Al2023 => {
            let image = named(format!("amazon-eks-node-al2023-{cpu}-{variant}"));
            format!("eks/optimized-ami/{kubernetes}/amazon-linux-2023/{cpu}/{variant}/{image}")
        }
        Family::Al2 => {
            let flavor = match (arch, variant) {
                (Arch::Arm64, _) => "-arm64",
                (Arch::Amd64, Variant::Standard) => "",
                (Arch::Amd64, _) => "-gpu",
            };
            format!(
                "eks/optimized-ami/{kubernetes}/amazon-linux-2{flavor}/{}",
                named(format!("amazon-eks{flavor}-node"))
            )
        }
        Family::Windows2019 | Family::Windows2022 | Family::Windows2025 => {
            let edition = if variant == Variant::Full { "Full" } else { "Core" };
            format!(
                "ami-windows-latest/Windows_Server-{}-English-{edition}-EKS_Optimized-{kubernetes}",
                family.windows_year()
            )
        }
    }
}
