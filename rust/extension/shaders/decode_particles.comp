// Converts the slots that capture_particles.gdshader draws to the buffer of a multimesh. Each work group reads one slot.
#version 450
layout(local_size_x = 5) in;
layout(binding = 0) uniform sampler2D slots;
layout(binding = 1, std430) restrict writeonly buffer Copies {
    vec4 copies[];
};

void main() {
    ivec2 origin = ivec2(gl_WorkGroupID.xy) * ivec2(5, 4) + ivec2(gl_LocalInvocationID.x, 0);
    vec4 vector;
    for (int row = 0; row < 4; row++) {
        uvec3 parts = uvec3(texelFetch(slots, origin + ivec2(0, row), 0).rgb + 0.5);
        uint bits = parts.x | parts.y << 11u | parts.z << 22u;
        // Godot moves an inactive particle to infinity. Zero rows hide it without a value that is not finite.
        vector[row] = (bits >> 23u & 255u) == 255u ? 0.0 : uintBitsToFloat(bits);
    }
    copies[gl_WorkGroupID.y * uint(textureSize(slots, 0).x) + gl_GlobalInvocationID.x] = vector;
}
