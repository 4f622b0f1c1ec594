// Package areal describes data on areas: which areas are neighbours, and their shapes on a map.
//
// A [Graph] is what the Besag, BYM2 and Leroux fields stand on. Make one from lists of neighbours with [NewGraph] or from
// pairs of labels with [FromEdges], or read one with [ReadINLA] or [ReadEdges].
//
// A [Map] holds the areas' polygons, from [ReadGeoJSON]. It gives their graph, a boundary for a mesh, and results
// as GeoJSON again.
package areal
