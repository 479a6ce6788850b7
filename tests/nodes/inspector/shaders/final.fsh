#version 330 compatibility
const vec4 colortex0ClearColor = vec4(0.0, 0.0, 0.2, 1.0);
uniform sampler2D colortex0, colortex1, colortex2, colortex3, colortex4, colortex5, shadowcolor0, depthtex0;

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy);
    gl_FragColor = texelFetch(colortex0, texel, 0);
    // Never true. These reads keep the buffers live, because writes to an unread buffer are eliminated.
    if (texel.x < 0) {
        gl_FragColor = texelFetch(colortex1, texel, 0) + texelFetch(colortex2, texel, 0) + texelFetch(colortex3, texel, 0)
            + texelFetch(colortex4, texel, 0) + texelFetch(colortex5, texel, 0) + texelFetch(shadowcolor0, texel, 0)
            + texelFetch(depthtex0, texel, 0);
    }
}
