#version 330 compatibility

// Antialiasing: detects edges by luminance and blurs along them.

#include "/lib/common.glsl"

uniform sampler2D colortex1;

in vec2 uv;
layout(location = 0) out vec4 outColor;

vec4 sampleAtOffset(vec2 pixels) {
    return textureLod(colortex1, uv + pixels / getViewSize(), 0.0);
}

vec3 antialias(vec4 centre) {
    vec4 corners = vec4(sampleAtOffset(vec2(-0.5, -0.5)).a, sampleAtOffset(vec2(0.5, -0.5)).a,
        sampleAtOffset(vec2(-0.5, 0.5)).a, sampleAtOffset(vec2(0.5, 0.5)).a);
    float darkest = min(centre.a, min(min(corners.x, corners.y), min(corners.z, corners.w)));
    float brightest = max(centre.a, max(max(corners.x, corners.y), max(corners.z, corners.w)));
    if (brightest - darkest < max(0.04, 0.14 * brightest)) return centre.rgb;

    vec2 gradient = vec2(dot(corners, vec4(-1.0, 1.0, -1.0, 1.0)), dot(corners, vec4(-1.0, -1.0, 1.0, 1.0)));
    vec2 edge = normalize(vec2(-gradient.y, gradient.x) + 1e-6);
    vec4 narrow = 0.5 * (sampleAtOffset(0.5 * edge) + sampleAtOffset(-0.5 * edge));
    // A nearly horizontal or vertical edge needs a wider blur, which is rejected if it leaves the local luminance
    // range.
    vec2 wideOffset = edge * min(0.4 / (min(abs(edge.x), abs(edge.y)) + 1e-3), 2.5);
    vec4 wide = 0.5 * narrow + 0.25 * (sampleAtOffset(wideOffset) + sampleAtOffset(-wideOffset));
    return wide.a < darkest || wide.a > brightest ? narrow.rgb : wide.rgb;
}

void main() {
    vec4 centre = sampleAtOffset(vec2(0.0));
    outColor = vec4(centre.rgb, 1.0);
    #ifdef ANTIALIASING
        outColor.rgb = antialias(centre);
    #endif
}
