#version 330 compatibility

// Screen space ambient occlusion at half resolution, for meshes that have no vertex occlusion.

#include "/lib/common.glsl"
#include "/lib/surface.glsl"

uniform sampler2D colortex2;
uniform sampler2D depthtex0;

in vec2 uv;

/* RENDERTARGETS: 7 */
layout(location = 0) out vec4 outOcclusion;

const int SAMPLES = 8;
const float RADIUS = 1.1; // in blocks

vec3 getPositionAt(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), ivec2(getViewSize()) - 1);
    return screenToPlayer((vec2(pixel) + 0.5) / getViewSize(), texelFetch(depthtex0, pixel, 0).r);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy) * 2;
    outOcclusion = vec4(1.0);
    if (texelFetch(depthtex0, pixel, 0).r == 1.0) return;

    vec3 centre = getPositionAt(pixel);
    vec3 normal = unpackNormal(texelFetch(colortex2, pixel, 0));
    float pixelRadius = viewHeight * min(0.5 * RADIUS * gbufferProjection[1][1] / length(centre), 0.12);
    float jitter = coarseDither(gl_FragCoord.xy);
    float occlusion = 0.0;
    for (int i = 0; i < SAMPLES; i++) {
        float angle = float(i) * GOLDEN_ANGLE + jitter * TAU;
        vec2 offset = vec2(cos(angle), sin(angle)) * (1.0 + pixelRadius * (float(i) + jitter) / float(SAMPLES));
        vec3 toSample = getPositionAt(pixel + ivec2(offset)) - centre;
        float rayLength = length(toSample) + 1e-4;
        occlusion += saturate(dot(toSample, normal) / rayLength - 0.15) * saturate(2.0 - rayLength / RADIUS);
    }
    outOcclusion = vec4(1.0 - min(1.9 * occlusion / float(SAMPLES), 0.75));
}
