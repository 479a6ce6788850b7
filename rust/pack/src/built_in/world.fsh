#version 120

uniform sampler2D gtexture;
uniform sampler2D lightmap;
uniform float far;

varying vec4 tint;
varying vec2 uv;
varying vec2 lightUv;
varying vec3 position;

void main() {
    vec4 color = tint;
#ifdef TEXTURED
    color *= texture2D(gtexture, uv);
#endif
#ifdef LIT
    color.rgb *= texture2D(lightmap, lightUv).rgb;
#endif
#ifdef FOGGED
    float fog = (length(position) - gl_Fog.start) * gl_Fog.scale;
    color.rgb = mix(color.rgb, gl_Fog.color.rgb, clamp(fog, 0.0, 1.0));
#endif
#ifdef CLOUDS
    // Clouds extend beyond the terrain fog, so they fade out towards the edge of their mesh instead.
    color.a *= 1.0 - smoothstep(200.0, 380.0, length(position.xz));
#endif
#ifdef SKY
    // Shade any sky mesh as a plane 16 blocks above the camera that fades to fog at the render distance.
    float planeDistance = 16.0 / max(abs(normalize(position).y), 1e-4);
    color.rgb = mix(color.rgb, gl_Fog.color.rgb, clamp(planeDistance / far, 0.0, 1.0));
#endif
    /* DRAWBUFFERS:0 */
    gl_FragData[0] = color;
}
