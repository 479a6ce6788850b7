#version 330 compatibility

// Fills the sky table.

#include "/lib/common.glsl"
#include "/lib/buffers.glsl"
#include "/lib/sky_table.glsl"
#include "/lib/atmosphere.glsl"

uniform bool hasSkylight;
uniform vec3 fogColor;
uniform vec3 skyColor;

/* RENDERTARGETS: 5 */
layout(location = 0) out vec4 outColor;

// The luminance of skyColor relative to Minecraft's clear sky, by day. A level with a dim sky has dim ambient light.
float getSkyBrightness() {
    const float CLEAR_SKY_LUMINANCE = 0.34;
    float daylight = clamp(2.0 * sunDirection.y + 0.5, 0.25, 1.0);
    float brightness = clamp(luminance(toLinear(skyColor / daylight)) / CLEAR_SKY_LUMINANCE, 0.35, 1.0);
    return mix(1.0, brightness, smoothstep(0.0, 0.15, sunDirection.y) * (1.0 - smoothstep(0.0, 0.1, rainStrength)));
}

vec3 getSceneLight(int index) {
    if (index == TABLE_DIRECT_LIGHT) return applyOvercast(getDirectLight(), 0.03);
    if (index == TABLE_CLOUD_LIGHT) return applyOvercast(getCloudLight(), 0.12);
    if (index != TABLE_AMBIENT_LIGHT) return vec3(0.0);
    // Clouds desaturate the ambient light. The gain raises it at dusk.
    vec3 sky = getMeanSkyColor();
    float gain = mix(2.1, 1.3, smoothstep(0.0, 0.3, abs(sunDirection.y)));
    return applyOvercast(mix(sky, vec3(luminance(sky)), 0.25) * gain * getSkyBrightness(), 1.0);
}

void main() {
    vec3 color;
    if (!hasSkylight) {
        color = toLinear(fogColor);
    } else if (gl_FragCoord.y < 1.0) {
        color = getSceneLight(int(gl_FragCoord.x));
    } else {
        // Rain blends towards the mean sky colour, which removes the glow around the sun.
        vec3 direction = getSkyTableDirection(gl_FragCoord.xy);
        color = getClearSkyColor(direction);
        if (rainStrength > 0.0) color = mix(color, applyOvercast(getMeanSkyColor(), 1.0 - 0.3 * direction.y),
            rainStrength);
    }
    outColor = vec4(color, 1.0);
}
