// Writes the pack's output to Godot's buffers: top row first, in linear color, with the depth of the pack's geometry.
layout(binding = 0) uniform sampler2D source_color;
layout(binding = 1) uniform sampler2D source_depth;
layout(binding = 2) uniform sampler2D coverage_depth;
layout(push_constant) uniform Parameters {
    // Convert depth from the pack's projection to the camera's, whose far plane differs.
    float depth_scale;
    float depth_offset;
    float decodes_srgb;
    float is_mirrored;
    float tests_coverage;
    float padding[3];
};
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec2 flipped_uv = vec2(is_mirrored > 0.0 ? 1.0 - uv.x : uv.x, 1.0 - uv.y);
    if (tests_coverage > 0.0 && textureLod(coverage_depth, flipped_uv, 0.0).r == 0.0) {
        discard;
    }
    vec3 encoded_color = max(textureLod(source_color, flipped_uv, 0.0).rgb, 0.0);
    vec3 linear_color = mix(encoded_color / 12.92, pow((encoded_color + 0.055) / 1.055, vec3(2.4)),
            greaterThan(encoded_color, vec3(0.04045)));
    color = vec4(decodes_srgb > 0.0 ? linear_color : encoded_color, 1.0);
    // The sky stays behind everything, even if the pack's far plane is nearer than the camera's.
    float depth = textureLod(source_depth, flipped_uv, 0.0).r;
    gl_FragDepth = depth == 0.0 ? 0.0 : clamp(depth * depth_scale + depth_offset, 0.0, 1.0);
}
