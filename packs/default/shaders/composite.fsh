#version 330 compatibility

// Volumetric effects of the medium at the camera: light shafts in air and water, and fog in water, lava and snow.

#include "/lib/common.glsl"
#include "/lib/sky_table.glsl"
#include "/lib/shadows.glsl"
#include "/lib/fog.glsl"
#include "/lib/underwater.glsl"

uniform sampler2D colortex0;
uniform sampler2D depthtex0;
uniform vec3 fogColor;
uniform float blindness;

in vec2 uv;

/* RENDERTARGETS: 0 */
layout(location = 0) out vec4 outColor;

// Returns the mean direct light along the ray from the camera to `end`.
vec3 integrateDirectLight(vec3 end) {
    vec3 light = getTableColor(TABLE_DIRECT_LIGHT);
    #if defined LIGHT_SHAFTS && defined SHADOWS
        const int STEPS = 8;
        vec3 from = playerToShadowClip(vec3(0.0));
        vec3 to = playerToShadowClip(end);
        float jitter = dither(gl_FragCoord.xy);
        vec3 sum = vec3(0.0);
        for (int i = 0; i < STEPS; i++) {
            vec3 coordinate = getShadowCoordinate(mix(from, to, (float(i) + jitter) / float(STEPS)));
            sum += texture(shadowtex1, coordinate) * (isEyeInWater == 1 ? getShadowTint(coordinate) : vec3(1.0));
        }
        return light * sum / float(STEPS);
    #else
        return light * outdoors;
    #endif
}

void main() {
    vec3 color = textureLod(colortex0, uv, 0.0).rgb;
    vec3 position = screenToPlayer(uv, textureLod(depthtex0, uv, 0.0).r);
    vec3 view = normalize(position);
    float rayLength = length(position);
    float phaseFactor = evaluatePhase(dot(view, lightDirection), 0.6);

    if (isEyeInWater == 0) {
        #ifdef LIGHT_SHAFTS
            float marchLength = min(rayLength, 0.6 * shadowDistance);
            color += integrateDirectLight(view * marchLength) * getHazeFactor(marchLength) * phaseFactor * 0.07;
        #endif
    } else if (isEyeInWater == 1) {
        // Absorption is reduced under water to model eye adaptation, so visibility is greater than from above.
        float marchLength = min(rayLength, 16.0);
        color = applyWaterFog(color, 0.55 * rayLength, 0.6 + outdoors);
        color += integrateDirectLight(view * marchLength) * WATER_COLOR * marchLength * (0.015 + 0.01 * phaseFactor);
    } else {
        color = mix(toLinear(fogColor), color, exp(-1.5 * rayLength));
    }
    outColor = vec4(color * exp(-0.6 * blindness * rayLength), 1.0);
}
