// The sun, the moon and the stars. Requires sky_table.glsl.

uniform int moonPhase;

// Returns the rotation axis of the celestial sphere.
vec3 getSkyAxis() {
    return vec3(0.0, sin(radians(sunPathRotation)), cos(radians(sunPathRotation)));
}

// Transforms `direction` to a coordinate frame that rotates with the sky and has the sun at +z.
vec3 toSkySpace(vec3 direction) {
    vec3 tangentAxis = normalize(cross(getSkyAxis(), sunDirection));
    return vec3(dot(direction, tangentAxis), dot(direction, cross(sunDirection, tangentAxis)),
        dot(direction, sunDirection));
}

vec3 getSunDisc(vec3 skyDirection) {
    float centreDistance = skyDirection.z > 0.0 ? length(skyDirection.xy) / 0.022 : 100.0;
    float brightness = 30.0 * (1.0 - smoothstep(0.6, 1.0, centreDistance))
        + 4.0 * exp(-1.1 * centreDistance) + 0.4 * exp(-0.3 * centreDistance);
    return getTableColor(TABLE_CLOUD_LIGHT) * brightness * smoothstep(-0.06, -0.02, sunDirection.y);
}

// Returns the moon's radiance (rgb) and coverage (a).
vec4 getMoonDisc(vec3 skyDirection) {
    vec2 point = skyDirection.xy / 0.036;
    float centreDistance = length(point);
    if (skyDirection.z > 0.0 || centreDistance > 1.0) return vec4(0.0);
    float angle = float(moonPhase) / 8.0 * TAU;
    float lit = smoothstep(-0.1, 0.2, point.x * sin(angle) + sqrt(1.0 - square(centreDistance)) * cos(angle));
    float surfaceDetail = smoothstep(0.3, 0.65, 0.7 * valueNoise(point * 2.2 + 9.0).r
        + 0.3 * valueNoise(point * 6.0).g);
    return vec4(vec3(0.85, 0.93, 1.1) * (0.45 + 0.75 * surfaceDetail) * lit, 1.0)
        * (1.0 - smoothstep(0.9, 1.0, centreDistance));
}

// Draws at most one star in each cell of a grid on a cube around the camera.
vec3 getStarField(vec3 skyDirection) {
    const float CELLS = 44.0;
    vec3 size = abs(skyDirection);
    vec3 onFace = size.x > max(size.y, size.z) ? skyDirection.yzx : size.y > size.z ? skyDirection.zxy : skyDirection;
    vec2 grid = onFace.xy / onFace.z * CELLS;
    vec3 random = texelFetch(noisetex, ivec2(floor(grid) + 128.0 + 64.0 * sign(onFace.z)) & 255, 0).rgb;

    // The radius is at least about one pixel, to prevent flicker. The brightness is divided by it to compensate.
    float radius = clamp(1.3 * CELLS / (viewHeight * gbufferProjection[1][1]), 0.04, 0.2);
    float shape = exp(-square(distance(fract(grid), 0.25 + 0.5 * random.xy) / radius));
    float twinkle = 0.8 + 0.2 * sin(frameTimeCounter * (2.0 + 3.0 * random.x) + random.y * 40.0);
    vec3 tint = mix(vec3(1.0, 0.8, 0.65), vec3(0.65, 0.8, 1.0), fract(random.x * 7.0));
    return tint * shape * twinkle * pow(random.z, 30.0) * 0.045 / radius;
}

vec3 getCelestialLight(vec3 direction) {
    vec3 skyDirection = toSkySpace(direction);
    vec4 moon = getMoonDisc(skyDirection);
    vec3 light = getSunDisc(skyDirection) + moon.rgb;
    #ifdef STARS
        if (sunDirection.y < 0.0) {
            float night = smoothstep(0.03, 0.2, -sunDirection.y);
            light += getStarField(skyDirection) * (1.0 - moon.a) * night * saturate(direction.y * 4.0);
        }
    #endif
    return light * smoothstep(-0.004, 0.01, direction.y) * (1.0 - rainStrength);
}
