#version 330 compatibility

// Rain and snow are shaded with the ambient light.

#include "/lib/common.glsl"
#include "/lib/sky_table.glsl"
#define VARYING in
#include "/lib/varyings.glsl"

uniform sampler2D gtexture;

/* RENDERTARGETS: 0 */
layout(location = 0) out vec4 outColor;

void main() {
    vec4 color = texture(gtexture, uvAndLight.xy) * tint;
    if (color.a < 0.01) discard;
    // The snow texture is white and is drawn opaque. The rain texture is blue and is drawn at a quarter of its alpha.
    float snow = smoothstep(0.6, 0.9, color.r);
    outColor = vec4(getTableColor(TABLE_AMBIENT_LIGHT) * 1.5, color.a * mix(0.25, 1.0, snow));
}
