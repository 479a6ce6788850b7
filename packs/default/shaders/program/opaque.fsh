// Writes opaque surfaces to the G-buffer, which deferred1.fsh shades.

#include "/lib/common.glsl"
#include "/lib/surface.glsl"
#include "/lib/material.glsl"

/* RENDERTARGETS: 1,2,3 */
layout(location = 0) out vec4 outAlbedo;
layout(location = 1) out vec4 outNormal;
layout(location = 2) out vec4 outLight;

void main() {
    float alpha;
    Surface surface = readSurface(alpha);
    if (alpha < alphaTestRef) discard;
    packSurface(surface, outAlbedo, outNormal, outLight);
}
