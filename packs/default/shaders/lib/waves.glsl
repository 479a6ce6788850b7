// The shape of the water's surface.

// Returns the slope in x and z of a sum of directional waves. Waves too short for `pixelSize` are faded out.
vec2 getWaveSlope(vec2 worldPosition, float pixelSize) {
    const int WAVES = 8;
    vec2 point = worldPosition + 1.6 * valueNoise(worldPosition * 0.13).rg;
    vec2 slope = vec2(0.0);
    float frequency = 0.9;
    for (int i = 0; i < WAVES; i++) {
        vec2 heading = vec2(cos(float(i) * GOLDEN_ANGLE), sin(float(i) * GOLDEN_ANGLE));
        float angle = dot(heading, point) * frequency + frameTimeCounter * sqrt(frequency) * 1.3;
        float steepness = cos(angle);
        slope += heading * steepness * (1.0 + 0.5 * sin(angle)) * saturate(1.3 - pixelSize * frequency * 0.7);
        // Each wave warps the domain of the shorter ones, which hides their repetition.
        point -= heading * steepness * 0.35 / frequency;
        frequency *= 1.42;
    }
    return slope * 0.016 * WAVE_HEIGHT * (1.0 + rainStrength);
}

// Returns the slope of raindrop ripples. Each cell of a grid has one drop at a time.
vec2 getRippleSlope(vec2 worldPosition) {
    vec2 grid = worldPosition * 1.5;
    vec3 random = texelFetch(noisetex, ivec2(floor(grid)) & 255, 0).rgb;
    float age = fract(frameTimeCounter * 1.4 + random.z);
    vec2 fromDrop = fract(grid) - 0.35 - 0.3 * random.xy;
    float fromRing = (length(fromDrop) - 0.3 * age) * 22.0;
    return normalize(fromDrop + 1e-5) * fromRing * exp(-square(fromRing)) * (1.0 - age) * 0.7;
}

// Returns the intensity of the caustics pattern. Its mean is about 1.
float getCaustics(vec2 worldPosition) {
    vec2 drift = vec2(0.35, 0.2) * frameTimeCounter;
    float ridge = valueNoise(worldPosition * 1.1 + drift).r - valueNoise(worldPosition.yx * 1.3 - drift).g;
    return 0.7 + 1.1 * exp(-9.0 * abs(ridge));
}
