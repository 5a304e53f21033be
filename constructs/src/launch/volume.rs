//! EBS volumes.

use super::{Family, ImagePlan, LaunchTemplate};
use crate::settings::{Gib, choices, settings};
use crate::value::KeyArn;

settings! {
    /// An EBS volume, which is deleted with its instance.
    optional struct Volume {
        /// Its size in GiB. Left out, 100, or that of its snapshot.
        size: Option<Gib>,
        /// Its type. Left out, gp3.
        #[serde(rename = "type")]
        kind: VolumeType,
        /// Whether it is encrypted. Left out, it is.
        encrypted: Option<bool>,
        /// Its provisioned IOPS. Left out, the type's baseline.
        iops: Option<u32>,
        /// Its provisioned throughput in MiB/s. Left out, the type's baseline.
        throughput: Option<u32>,
        /// The key that encrypts it, whose policy must let the launching service use it. Left out,
        /// the account's default key for EBS.
        kms_key: Option<KeyArn>,
        /// A snapshot to start from. Left out, the image's, or an empty disk.
        snapshot: Option<String>,
        /// Its device name. An extra volume needs one. Left out, it follows the image.
        device: Option<String>,
    }
}

choices! {
    /// A type of EBS volume.
    #[derive(Default)]
    enum VolumeType {
        /// General purpose SSD.
        #[default]
        Gp3 = "gp3",
        /// The older general purpose SSD.
        Gp2 = "gp2",
        /// SSD with provisioned IOPS.
        Io1 = "io1",
        /// The newer SSD with provisioned IOPS.
        Io2 = "io2",
        /// Throughput-optimized disk.
        St1 = "st1",
        /// Cold disk.
        Sc1 = "sc1",
        /// Magnetic disk.
        Standard = "standard",
    }
}

impl Volume {
    /// A volume of so many GiB.
    pub fn gib(size: u32) -> Self {
        Self::new().size(size)
    }

    pub(crate) fn is_encrypted(&self) -> bool {
        self.encrypted.unwrap_or(true)
    }

    /// Its size, unless it keeps that of its snapshot.
    pub(crate) fn gibibytes(&self) -> Option<u32> {
        self.size.map(|size| size.0).or(self.snapshot.is_none().then_some(100))
    }

    fn disk(&self, role: DiskRole, usual_device: &str) -> Disk {
        let device = self.device.clone().unwrap_or_else(|| usual_device.to_owned());
        Disk { role, device, size: self.gibibytes(), volume: self.clone() }
    }
}

/// A volume and where it is attached.
#[derive(Clone, Debug)]
pub(crate) struct Disk {
    role: DiskRole,
    pub device: String,
    /// None keeps the size of the snapshot.
    pub size: Option<u32>,
    pub volume: Volume,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum DiskRole {
    Os,
    Pods,
    Extra,
}

impl Disk {
    pub fn holds_pods(&self) -> bool {
        self.role == DiskRole::Pods
    }

    pub fn holds_only_the_os(&self) -> bool {
        self.role == DiskRole::Os
    }
}

impl LaunchTemplate {
    pub(crate) fn disks(&self, image: Option<&ImagePlan>) -> Vec<Disk> {
        let family = self.family();
        let mut disks = if family == Family::Bottlerocket {
            let os = Volume {
                encrypted: self.volume.encrypted,
                kms_key: self.volume.kms_key.clone(),
                ..Volume::new()
            };
            let os = Disk {
                size: self.os_volume_size.map(|size| size.0),
                ..os.disk(DiskRole::Os, "/dev/xvda")
            };
            vec![os, self.volume.disk(DiskRole::Pods, family.pod_device())]
        } else {
            let usual = family.pod_device();
            let own = image.filter(|image| image.is_own).and_then(|image| image.fact.as_ref());
            vec![self.volume.disk(DiskRole::Pods, own.map_or(usual, |fact| &fact.root_device))]
        };
        disks.extend(self.extra_volumes.iter().map(|volume| volume.disk(DiskRole::Extra, "")));
        disks
    }
}

impl Family {
    /// The device on which its published images keep pods and their images.
    pub(crate) fn pod_device(self) -> &'static str {
        match self {
            Self::Bottlerocket => "/dev/xvdb",
            _ if self.is_windows() => "/dev/sda1",
            _ => "/dev/xvda",
        }
    }
}
