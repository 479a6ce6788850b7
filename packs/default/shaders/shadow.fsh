#version 330 compatibility

// Writes each caster's transmittance. It is halved, so that caustics can exceed 1 in a normalised target.

#include "/lib/common.glsl"
#include "/lib/shadow_space.glsl"
#include "/lib/waves.glsl"

uniform sampler2D gtexture;

in vec4 uvAndWorld;
in vec3 clip;
in vec3 tint;
flat in int block;

/* RENDERTARGETS: 0 */
layout(location = 0) out vec4 outFilter;

// The distortion is applied per vertex, so the interpolated depth is wrong and a large floor would shadow itself.
// Returns the depth of the triangle's plane at the undistorted position of this texel.
float getPlaneDepth() {
    vec3 normal = cross(dFdx(clip) * 1024.0, dFdy(clip) * 1024.0);
    vec2 gradient = abs(normal.z) > 1e-9 ? -normal.xy / normal.z : vec2(0.0);
    vec2 point = undistortShadow(gl_FragCoord.xy / float(shadowMapResolution) * 2.0 - 1.0);
    float correction = dot(gradient, point - clip.xy);
    // Limit the correction towards the light for a nearly edge-on face, which would otherwise shadow surfaces before
    // it.
    if (correction < 0.0) correction /= max(1.0, length(gradient) / 3.0);
    return saturate((clip.z + correction) * SHADOW_DEPTH_SCALE * 0.5 + 0.5);
}

void main() {
    gl_FragDepth = getPlaneDepth();
    vec4 color = texture(gtexture, uvAndWorld.xy);
    if (color.a < 0.1) discard;
    // An opaque caster writes white: its shadow comes from depth, and a colour would tint the penumbra.
    vec3 transmittance = vec3(1.0);
    if (block == BLOCK_WATER) {
        transmittance = vec3(0.7, 0.92, 0.95) * getCaustics(uvAndWorld.zw);
    } else if (color.a < 0.99) {
        // The colour of stained glass is partly normalised, so that its shadow is saturated and not dark.
        vec3 glassColor = toLinear(color.rgb * tint);
        glassColor /= sqrt(max(max(glassColor.r, glassColor.g), max(glassColor.b, 1e-3)));
        transmittance = mix(transmittance, glassColor, saturate(2.4 * color.a));
    }
    outFilter = vec4(0.5 * transmittance, 1.0);
}
