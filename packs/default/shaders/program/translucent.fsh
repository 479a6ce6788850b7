// Lights water, glass and particles, and blends them over the scene.

#include "/lib/common.glsl"
#include "/lib/sky_table.glsl"
#include "/lib/lighting.glsl"
#include "/lib/fog.glsl"
#include "/lib/material.glsl"
#ifdef TERRAIN
    #include "/lib/water.glsl"
#endif

/* RENDERTARGETS: 0 */
layout(location = 0) out vec4 outColor;

void main() {
    float alpha;
    Surface surface = readSurface(alpha);
    float borderAlpha = 1.0 - getBorderFade(position);
    #ifdef TERRAIN
        if (block == BLOCK_WATER) {
            surface.normal = normalize(faceNormal);
            outColor = vec4(applyHaze(shadeWater(surface, position, gl_FragCoord.xy), position), borderAlpha);
            return;
        }
        // Other translucent blocks are shaded as glass.
        surface.smoothness = max(surface.smoothness, 0.85);
    #endif
    if (alpha < 0.004) discard;
    outColor = vec4(applyHaze(shadeSurface(surface, position, dither(gl_FragCoord.xy)), position), alpha * borderAlpha);
}
