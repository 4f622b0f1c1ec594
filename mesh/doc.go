// Package mesh triangulates the plane and gives the finite elements of a Matérn field on it.
//
// A field on a mesh has one value at each node, and is linear within each triangle. [Build] makes a mesh around
// the data's points or within a boundary, and [New] takes one that was made elsewhere. [Mesh.Locate] finds the nodes
// and weights that give the field at a point, and [Mesh.Weights] integrates it over a region. [Line] is the mesh in
// one dimension.
//
// Nodes and triangles are indexed from 0. Error messages count rows from 1, as a file does.
package mesh
