#version 330 compatibility

// Shades the opaque scene and draws the sky behind it.

#include "/lib/common.glsl"
#include "/lib/sky_table.glsl"
#include "/lib/celestial.glsl"
#include "/lib/lighting.glsl"
#include "/lib/fog.glsl"

uniform sampler2D colortex1;
uniform sampler2D colortex2;
uniform sampler2D colortex3;
uniform sampler2D colortex6;
uniform sampler2D colortex7;
uniform sampler2D depthtex0;
uniform float wetness;
uniform bool hasSkylight;

in vec2 uv;

/* RENDERTARGETS: 0,4 */
layout(location = 0) out vec4 outColor;
layout(location = 1) out vec4 outCopy;

// Samples a half-resolution buffer with a blur two texels wide, which removes its dither pattern.
vec4 undither(sampler2D image) {
    vec2 offset = 0.5 / vec2(textureSize(image, 0));
    vec2 mirrored = vec2(offset.x, -offset.y);
    return 0.25 * (textureLod(image, uv + offset, 0.0) + textureLod(image, uv - offset, 0.0)
        + textureLod(image, uv + mirrored, 0.0) + textureLod(image, uv - mirrored, 0.0));
}

vec3 getSkyColor(vec3 direction) {
    vec3 sky = sampleSkyTable(direction);
    if (!hasSkylight) return sky;
    vec4 clouds = vec4(0.0, 0.0, 0.0, 1.0);
    #ifdef CLOUDS
        clouds = undither(colortex6);
    #endif
    return (sky + getCelestialLight(direction) * square(clouds.a)) * clouds.a + clouds.rgb;
}

// Darkens surfaces that are exposed to the sky, and adds puddles on horizontal ones.
void applyWetness(inout Surface surface, vec3 world) {
    float wet = wetness * smoothstep(0.85, 0.97, surface.skyLight);
    float puddle = smoothstep(0.45, 0.6, valueNoise(world.xz * 0.45).r) * smoothstep(0.9, 1.0, surface.normal.y);
    surface.albedo *= 1.0 - wet * (0.12 + 0.08 * puddle);
    surface.smoothness = max(surface.smoothness, wet * (0.45 + 0.5 * puddle));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = texelFetch(depthtex0, pixel, 0).r;
    vec3 position = screenToPlayer(uv, depth);
    float skyFactor = depth == 1.0 ? 1.0 : getBorderFade(position);
    vec3 color = vec3(0.0);
    if (skyFactor < 1.0) {
        Surface surface = unpackSurface(
            texelFetch(colortex1, pixel, 0), texelFetch(colortex2, pixel, 0), texelFetch(colortex3, pixel, 0));
        #ifdef AMBIENT_OCCLUSION
            surface.occlusion = min(surface.occlusion, undither(colortex7).r);
        #endif
        if (wetness > 0.0) applyWetness(surface, position + cameraPosition);
        // The Nether and the End have no sky light, so a constant emission serves as ambient light.
        if (!hasSkylight) surface.emission += 0.025 * surface.occlusion;
        color = applyHaze(shadeSurface(surface, position, dither(gl_FragCoord.xy)), position);
    }
    if (skyFactor > 0.0) color = mix(color, getSkyColor(normalize(position)), skyFactor);
    outColor = vec4(color, 1.0);
    outCopy = outColor;
}
