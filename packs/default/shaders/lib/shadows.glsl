// Reads the shadow map.

#include "/lib/shadow_space.glsl"

uniform mat4 shadowModelView;
uniform mat4 shadowProjection;
uniform sampler2DShadow shadowtex0; // every caster
uniform sampler2DShadow shadowtex1; // opaque casters only
uniform sampler2D shadowcolor0;     // half of the transmittance of translucent casters

vec3 playerToShadowClip(vec3 position) {
    return (shadowProjection * (shadowModelView * vec4(position, 1.0))).xyz;
}

vec3 getShadowCoordinate(vec3 clip) {
    return distortShadow(clip) * 0.5 + 0.5;
}

// Returns the transmittance of the glass and water between the light and `coordinate`.
vec3 getShadowTint(vec3 coordinate) {
    #ifdef COLORED_SHADOWS
        return mix(2.0 * textureLod(shadowcolor0, coordinate.xy, 0.0).rgb, vec3(1.0), texture(shadowtex0, coordinate));
    #else
        return vec3(1.0);
    #endif
}

// Returns the fraction of direct light that reaches a surface. Outside the shadow map it is estimated from `skyLight`.
vec3 getSunVisibility(vec3 position, vec3 normal, float skyLight, float jitter) {
    float fallbackVisibility = smoothstep(0.8, 0.95, skyLight);
    #ifdef SHADOWS
        vec3 clip = playerToShadowClip(position);
        float edgeFade = smoothstep(0.85, 1.0, max(length(clip.xy), abs(clip.z) * SHADOW_DEPTH_SCALE));
        if (edgeFade >= 1.0) return vec3(fallbackVisibility);

        // Both are in blocks. The sample position is offset by the filter radius to prevent self-shadowing.
        float texel = getShadowTexelSize(clip.xy);
        float radius = SHADOW_SOFTNESS * max(0.06, 0.5 * texel);
        float slope = sqrt(saturate(1.0 - square(dot(normal, lightDirection))));
        vec3 bias = normal * (0.02 + (1.2 * texel + radius) * slope) + lightDirection * 0.5 * texel;
        clip = playerToShadowClip(position + bias);

        float lit = 0.0;
        for (int i = 0; i < SHADOW_SAMPLES; i++) {
            float angle = float(i) * GOLDEN_ANGLE + jitter * TAU;
            vec2 offset = vec2(cos(angle), sin(angle)) * sqrt(float(i) / float(SHADOW_SAMPLES)) * radius;
            lit += texture(shadowtex1, getShadowCoordinate(clip + vec3(offset / shadowDistance, 0.0)));
        }
        // Deep caves stay dark even where the ground above them is outside the map.
        lit *= smoothstep(0.0, 0.1, max(skyLight, outdoors)) / float(SHADOW_SAMPLES);
        return mix(lit * getShadowTint(getShadowCoordinate(clip)), vec3(fallbackVisibility), edgeFade);
    #else
        return vec3(fallbackVisibility);
    #endif
}
