const int shadowMapResolution = 512;
const float shadowDistance = 32.0;
const bool shadowHardwareFiltering = true;

uniform mat4 shadowModelView;
uniform mat4 shadowProjection;

// Applied when the shadow map is drawn and when it is sampled. The two must match.
vec3 distort(vec3 clip) {
    return vec3(clip.xy / (0.3 + 0.7 * length(clip.xy)), clip.z * 0.5);
}

vec3 shadowCoordinate(vec3 player) {
    vec4 clip = shadowProjection * (shadowModelView * vec4(player, 1.0));
    return distort(clip.xyz) * 0.5 + vec3(0.5, 0.5, 0.499);
}
