//! Lists the generated geometry shaders.

use crate::{BatchPlan, ShaderVariantKey, SpatialShader, UniformStorage};

impl BatchPlan {
    /// Returns the file name and code of every resolve shader, and of the default variant of every spatial shader.
    pub fn generate_shaders(&self) -> Vec<(String, String)> {
        let plan = self.plan();
        let mut files = Vec::new();
        for (batch_index, batch) in self.batches.iter().enumerate() {
            for (draw_index, draw) in batch.draws.iter().enumerate() {
                let name = format!("{}.{:?}.gdshader", plan[draw.draw.program].name, draw.draw.kind);
                let variant = ShaderVariantKey::default();
                let shader =
                    SpatialShader::new(batch, draw_index, variant, UniformStorage::Material, &self.prefix);
                files.push((name, shader.code));
            }
            for (resolve_index, resolve) in batch.resolves.iter().enumerate() {
                files.push((format!("resolve{batch_index}_{resolve_index}.frag"), resolve.code.clone()));
            }
        }
        files
    }
}
