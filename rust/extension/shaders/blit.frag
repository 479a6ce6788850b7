// Draws one texture into another. The macros TO_DEPTH, FLIP_Y, REVERSE_DEPTH and ENCODE_SRGB enable conversions.
layout(binding = 0) uniform sampler2D source;
layout(location = 0) in vec2 uv;
#ifndef TO_DEPTH
layout(location = 0) out vec4 target;
#endif

void main() {
#ifdef FLIP_Y
    vec4 value = textureLod(source, vec2(uv.x, 1.0 - uv.y), 0.0);
#else
    vec4 value = textureLod(source, uv, 0.0);
#endif
#ifdef REVERSE_DEPTH
    value.r = 1.0 - value.r;
#endif
#ifdef ENCODE_SRGB
    vec3 linear_color = max(value.rgb, 0.0);
    value = vec4(mix(linear_color * 12.92, 1.055 * pow(linear_color, vec3(1.0 / 2.4)) - 0.055,
            greaterThan(linear_color, vec3(0.0031308))), 1.0);
#endif
#ifdef TO_DEPTH
    gl_FragDepth = value.r;
#else
    target = value;
#endif
}
