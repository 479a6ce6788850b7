// The shadow map's layout, shared by the program that draws it and those that read it.

// The strength of the distortion that moves resolution from the edge of the map to its centre.
const float SHADOW_DISTORTION = 0.8;
// Within this clip space radius the scale is constant, so that long edges near the camera stay straight.
const float SHADOW_CORE = 0.2;
// Depth is compressed, so that tall and distant casters stay within the depth range under a low sun.
const float SHADOW_DEPTH_SCALE = 0.3;

// Returns the divisor that the distortion applies to the clip space position `clip`.
float getShadowDistortion(vec2 clip) {
    return mix(1.0, max(length(clip), SHADOW_CORE), SHADOW_DISTORTION);
}

vec3 distortShadow(vec3 clip) {
    return vec3(clip.xy / getShadowDistortion(clip.xy), clip.z * SHADOW_DEPTH_SCALE);
}

vec2 undistortShadow(vec2 distorted) {
    float distortion = (1.0 - SHADOW_DISTORTION) / max(1.0 - SHADOW_DISTORTION * length(distorted), 0.01);
    return distorted * max(distortion, getShadowDistortion(vec2(0.0)));
}

// The longer side of a texel, in blocks.
float getShadowTexelSize(vec2 clip) {
    float distortion = getShadowDistortion(clip);
    float outsideCore = smoothstep(0.8 * SHADOW_CORE, SHADOW_CORE, length(clip));
    float radial = mix(1.0, distortion / (1.0 - SHADOW_DISTORTION), outsideCore);
    return distortion * radial * 2.0 * shadowDistance / float(shadowMapResolution);
}
