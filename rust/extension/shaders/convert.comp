// Copies a texture of any dimension and number class into a float image, applying the macro CONVERT to each texel.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform SAMPLER source;
layout(binding = 1, FORMAT) writeonly uniform IMAGE target;

void main() {
    ivec3 texel = ivec3(gl_GlobalInvocationID);
    if (all(lessThan(texel.xy, imageSize(target).xy))) {
        imageStore(target, texel.TARGET_AXES, CONVERT(texelFetch(source, texel.SOURCE_AXES, 0)));
    }
}
