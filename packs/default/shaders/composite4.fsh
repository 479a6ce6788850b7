#version 330 compatibility

// Converts linear HDR light to display colour: bloom, exposure and tone mapping.

#include "/lib/common.glsl"

uniform sampler2D colortex0;
uniform sampler2D colortex8;
uniform sampler2D colortex9;
uniform sampler2D colortex10;

in vec2 uv;

/* RENDERTARGETS: 1 */
layout(location = 0) out vec4 outColor; // alpha is the brightness, for final.fsh

// Upsamples `image` with a cubic B-spline filter, whose 16 weights reduce to four bilinear samples.
vec3 upsampleBicubic(sampler2D image) {
    vec2 size = vec2(textureSize(image, 0));
    vec2 cell = floor(uv * size - 0.5);
    vec2 t = uv * size - 0.5 - cell;
    vec2 s = 1.0 - t;
    vec2 second = 2.0 / 3.0 - t * t * (1.0 - 0.5 * t);
    vec2 lowWeight = s * s * s / 6.0 + second;
    vec2 low = (cell - 0.5 + second / lowWeight) / size;
    vec2 high = (cell + 1.5 + t * t * t / 6.0 / (1.0 - lowWeight)) / size;
    vec3 below = mix(textureLod(image, vec2(high.x, low.y), 0.0).rgb, textureLod(image, low, 0.0).rgb, lowWeight.x);
    vec3 above = mix(textureLod(image, high, 0.0).rgb, textureLod(image, vec2(low.x, high.y), 0.0).rgb, lowWeight.x);
    return mix(above, below, lowWeight.y);
}

// A filmic curve with a short toe and a long shoulder. Very bright colours desaturate towards white.
vec3 toneMap(vec3 light) {
    light += 0.035 * luminance(light) * smoothstep(0.5, 4.0, luminance(light));
    vec3 contrasted = pow(light, vec3(1.32));
    return contrasted / (contrasted + 0.49);
}

void main() {
    vec3 light = textureLod(colortex0, uv, 0.0).rgb;
    #ifdef BLOOM
        vec3 bloom = 0.35 * upsampleBicubic(colortex8) + 0.35 * upsampleBicubic(colortex9)
            + 0.3 * upsampleBicubic(colortex10);
        light = mix(light, bloom, BLOOM_STRENGTH * (isEyeInWater == 0 ? 0.05 + 0.06 * rainStrength : 0.2));
    #endif
    float darkness = max(max(1.0 - outdoors, 0.5 * rainStrength), 0.6 * smoothstep(0.0, 0.2, -sunDirection.y));
    float vignette = 1.0 - 0.45 * dot(uv - 0.5, uv - 0.5);
    vec3 color = toneMap(max(light, 0.0) * exp2(EXPOSURE + darkness) * vignette);
    color = mix(vec3(luminance(color)), color, SATURATION);
    color = pow(clamp(color, 0.0, 1.0), vec3(1.0 / 2.2)) + (dither(gl_FragCoord.xy) - 0.5) / 255.0;
    outColor = vec4(color, luminance(color));
}
