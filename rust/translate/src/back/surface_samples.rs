//! Replaces samples of the surface's albedo, normal and specular maps by calls of functions that the shell defines, so
//! that it can compute a map instead of storing it.

use gdiris_pack::plan::SurfaceMap;

use crate::ir::{Expr, MAT4, Module, Op, Opaque, Scalar, Storage, Type};

const MAPS: [SurfaceMap; 3] = [SurfaceMap::Albedo, SurfaceMap::Normals, SurfaceMap::Specular];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleKind {
    Implicit,
    Bias,
    Lod,
    Grad,
    Fetch,
    Gather,
}

impl SampleKind {
    fn from_call(name: &str, argument_count: usize) -> Option<Self> {
        Some(match name {
            "texture" if argument_count == 2 => Self::Implicit,
            "texture" => Self::Bias,
            "textureLod" => Self::Lod,
            "textureGrad" => Self::Grad,
            "texelFetch" => Self::Fetch,
            "textureGather" => Self::Gather,
            _ => return None,
        })
    }

    pub fn builtin_name(self) -> &'static str {
        match self {
            Self::Implicit | Self::Bias => "texture",
            Self::Lod => "textureLod",
            Self::Grad => "textureGrad",
            Self::Fetch => "texelFetch",
            Self::Gather => "textureGather",
        }
    }

    /// The end of the shell function's name.
    pub fn suffix(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A function that the shell has to define. It takes the `mat4` local `iris_surface`, then the arguments that follow
/// the sampler in the built-in function. A gather always has its component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SurfaceSample {
    pub map: SurfaceMap,
    pub kind: SampleKind,
}

impl SurfaceSample {
    pub fn sampler_name(self) -> &'static str {
        get_sampler_name(self.map)
    }

    pub fn function_name(self) -> String {
        format!("{}_{}", self.sampler_name(), self.kind.suffix())
    }
}

/// The shell's sampler for `map`. Queries of its size and mip levels still read it directly.
fn get_sampler_name(map: SurfaceMap) -> &'static str {
    match map {
        SurfaceMap::Albedo => "iris_albedo",
        SurfaceMap::Normals => "iris_normals",
        SurfaceMap::Specular => "iris_specular",
    }
}

/// Returns a read of the shell's sampler for `map`.
pub fn read_surface_sampler(module: &mut Module, map: SurfaceMap) -> Expr {
    let sampler = Opaque { is_image: false, scalar: Scalar::Float, dimensionality: "2D", is_shadow: false };
    module.read_external(get_sampler_name(map), Type::Opaque(sampler), Storage::Predeclared)
}

/// Returns the functions that the program now calls. `surface_storage` is the storage of `iris_surface`.
pub fn route_surface_samples(module: &mut Module, surface_storage: &Storage) -> Vec<SurfaceSample> {
    let mut samples = Vec::new();
    module.rewrite_expressions(|module, mut call| {
        let (Op::Builtin(name), Some(sampler)) = (&call.op, call.args.first().and_then(Expr::as_variable))
        else {
            return call;
        };
        let map = MAPS
            .into_iter()
            .find(|&map| module[sampler].is_external && module[sampler].name == get_sampler_name(map));
        let Some((map, kind)) = map.zip(SampleKind::from_call(name, call.args.len())) else { return call };
        let sample = SurfaceSample { map, kind };
        if !samples.contains(&sample) {
            samples.push(sample);
        }
        if kind == SampleKind::Gather && call.args.len() == 2 {
            call.args.push(Expr::int(0));
        }
        call.args[0] = module.read_external("iris_surface", MAT4, surface_storage.clone());
        call.op = Op::Builtin(sample.function_name().into());
        call
    });
    samples
}
